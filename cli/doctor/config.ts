import { dirname } from "node:path";
import type { InstalledStrategy, LoadedConfig, StrategyList } from "../../kernel/index.ts";
import { HOST_NAMES, type HostId } from "../host-option.ts";
import { failure, off, ok, warning, type Finding } from "./finding.ts";

const MEND = "Mend this. Until then nothing new is pruned.";

export interface Setting {
  readonly key: string;
  readonly value: unknown;
  readonly origin: string;
}

export function checkLayers(loaded: LoadedConfig): Finding[] {
  const { config, folders, layers } = loaded;
  const filed = folders.map(({ path }) => layers.find(({ source }) => dirname(source) === path));
  const findings = [
    ...folders.flatMap(({ path, trust }, index) => {
      if (filed[index]) return checkLayer(filed[index]);
      // Naming a folder whose settings would not apply invites a file there.
      return trust === "protections" ? [] : off(`no dcp.jsonc in ${path}`);
    }),
    ...layers.filter((layer) => !filed.includes(layer)).flatMap(checkLayer),
  ];
  if (!config.enabled) {
    findings.push(
      warning("dcp-kernel is switched off", `Remove "enabled": false from ${loaded.originOf(["enabled"])}`),
    );
  }
  return findings;
}

function checkLayer({ source, folder, errors, notices }: LoadedConfig["layers"][number]): Finding[] {
  const scope = folder.trust === "protections" ? " (only its protections: the host ignores this folder)" : "";
  return [
    ...(errors.length > 0 ? errors.map((text) => failure(text, MEND)) : [ok(source + scope)]),
    ...notices.map((text) => warning(text, "Remove or change what is named here. It does not stop pruning.")),
  ];
}

/** The config's own errors are left to `checkLayers`. */
export function checkStrategies(
  loaded: LoadedConfig,
  { strategies, problems, errors }: StrategyList,
  builtIn: readonly string[],
): Finding[] {
  const label = ({ name, address, path }: InstalledStrategy): string =>
    builtIn.includes(address) ? name : `${name} (${path})`;
  return [
    ...strategies.map((strategy) => (strategy.enabled ? ok : off)(label(strategy))),
    ...errors.filter((text) => !loaded.errors.includes(text)).map((text) => failure(text, MEND)),
    ...problems.map((text) => failure(text, "Mend or remove this. The other strategies run meanwhile.")),
  ];
}

export function checkUntrusted({ untrusted }: StrategyList, host: HostId, isRunByHost: boolean): Finding[] {
  const hostName = HOST_NAMES[host];
  const cure =
    host === "pi" ? "start pi in the project and type /trust" : `let ${hostName} read this project's config`;
  return untrusted.map((name) =>
    isRunByHost
      ? off(`${name} runs in ${hostName}, and is checked here only with --project-strategies`)
      : warning(
          `${name} does not run, because ${hostName} takes no plugin from that folder`,
          `Move it into your own config folder, or ${cure}.`,
        ),
  );
}

/** Every effective value, the strategies' options included. */
export function settingsOf(loaded: LoadedConfig, { strategies }: StrategyList): Setting[] {
  const sections = strategies.map(({ name, enabled, options }) => {
    const protectedTools = loaded.config.strategies[name]?.protectedTools ?? [];
    return [name, { enabled, ...options, protectedTools }] as const;
  });
  const flatten = (value: unknown, path: string[]): Setting[] =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.entries(value).flatMap(([key, inner]) => flatten(inner, [...path, key]))
      : [
          {
            key: path.join("."),
            value: value === Infinity ? "Infinity" : value,
            origin: loaded.originOf(path),
          },
        ];
  return flatten({ ...loaded.config, strategies: Object.fromEntries(sections) }, []);
}
