import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../../kernel/index.ts";
import { findHost } from "../doctor/host.ts";
import type { PluginList } from "../doctor/opencode-config.ts";
import { checkPlugin, isOurs } from "../doctor/plugin.ts";
import { HOST_NAMES, type HostOptions } from "../host-option.ts";
import { chooseHost, hostsInUse } from "../hosts.ts";
import { packageFolder } from "../manifest.ts";
import { launcherOf } from "../opencode.ts";
import { listPlugin } from "./plugin-list.ts";

type Say = (line: string) => void;

/** Points the host at this copy, which already has its dependencies. Running it again changes nothing. */
export async function install(options: HostOptions, say: Say): Promise<void> {
  const host = chooseHost(options);
  const { line, finding: version, plugins } = await findHost(host, options.opencode);
  if (host === "pi") installInPi();
  else await listIn(plugins(process.cwd()), line === 2 ? ["plugins", "plugin"] : ["plugin"], say);

  for (const finding of [version, ...checkPlugin(plugins(process.cwd()))]) {
    if ("cure" in finding) say(`warning: ${finding.text}. ${finding.cure}`);
  }
  for (const other of hostsInUse())
    if (other !== host) say(`For ${HOST_NAMES[other]}, run this again with --host ${other}.`);
  say(`Restart ${HOST_NAMES[host]}, and type /dcp.`);
}

function installInPi(): void {
  const { file, shell } = launcherOf("pi");
  const { error, status } = spawnSync(file, ["install", launcherOf(packageFolder).file], {
    shell,
    stdio: "inherit",
  });
  if (status !== 0)
    throw new Error(`\`pi install\` failed: ${error ? messageOf(error) : `exit code ${status}`}`);
}

async function listIn(
  { entries, globalFiles, globalFile, unreadable, terminal }: PluginList,
  keys: string[],
  say: Say,
): Promise<void> {
  const spec = pathToFileURL(packageFolder).href;
  const targets = [
    entries.findLast((each) => globalFiles.includes(each.source) && isOurs(each))?.source ?? globalFile,
  ];
  if (terminal) targets.push(terminal.entries.findLast(isOurs)?.source ?? terminal.file);

  // A list that cannot be read might be hidden by the one that we would add.
  const fault = unreadable.find((text) =>
    [...globalFiles, ...targets].some((file) => text.startsWith(`${file}:`)),
  );
  if (fault) throw new Error(`${fault}. Mend it, and run this again. Nothing was changed.`);

  for (const file of targets) {
    const isChanged = await listPlugin(file, keys, spec, (other) =>
      isOurs({ spec: other, folder: dirname(file) }),
    ).catch((error: unknown) => {
      throw new Error(
        `${file} was not changed: ${messageOf(error)}. Add "${spec}" to its "plugin" list yourself.`,
        { cause: error },
      );
    });
    say(`${isChanged ? "Listed" : "Already listed:"} ${spec} in ${file}`);
  }
}
