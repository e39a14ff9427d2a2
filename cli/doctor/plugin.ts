import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { HOST_NAMES, type HostId } from "../host-option.ts";
import { failure, off, ok, warning, type Finding } from "./finding.ts";
import type { PluginEntry, PluginList } from "./opencode-config.ts";

/** Our name as a package, or as the last part of a path or URL, with or without a version. */
const OURS = /^dcp-kernel(@|$)|[/\\:]dcp-kernel(-\d[^/]*\.tgz|\.tgz|\.git|\/)?([#@].*)?$/;
const BY_NAME = /^dcp-kernel(@[^:/]*)?$/;
/** In OpenCode 2, this entry disables a plugin that was listed before it. */
const VETO = "-dcp-kernel";
const ANOTHER_DCP = /(opencode|pi)-dcp|context-prun/;

const runInstall = (host: HostId): string =>
  `Run \`dcp-kernel install${host === "opencode" ? "" : ` --host ${host}`}\``;

/** The entry whose options apply: the last that names us. */
export function ourEntry({ entries }: Pick<PluginList, "entries">): PluginEntry | undefined {
  return entries.findLast(isOurs);
}

export function isOurs(entry: Pick<PluginEntry, "spec" | "folder">): boolean {
  return OURS.test(nameOf(entry));
}

export function checkPlugin(list: PluginList): Finding[] {
  const ours = ourEntry(list);
  const deciding = ours && list.entries.findLast((entry) => entry === ours || entry.spec === VETO);
  return [
    ...list.unreadable.map((text) => warning(text, "Mend it. The plugins that it lists were not checked.")),
    deciding
      ? checkEntry(deciding, list.host)
      : failure(
          `dcp-kernel is not listed in ${HOST_NAMES[list.host]}'s config`,
          `${runInstall(list.host)}, which adds it to ${list.globalFile}`,
        ),
    ...checkSidebar(list),
    ...list.entries
      .filter((entry) => ANOTHER_DCP.test(nameOf(entry)))
      .map((entry) =>
        warning(
          `another DCP is installed: ${listing(entry)}`,
          "Remove it from the list. It edits the same requests, breaks the cache and also claims /dcp.",
        ),
      ),
  ];
}

function checkSidebar({ host, terminal }: PluginList): Finding[] {
  if (!terminal) return [];
  const entry = ourEntry(terminal);
  return [
    entry
      ? checkEntry(entry, host)
      : off(`the sidebar is not listed. ${runInstall(host)}, which adds it to ${terminal.file}`),
  ];
}

function checkEntry(entry: PluginEntry, host: HostId): Finding {
  const listed = listing(entry);
  if (entry.spec === VETO) return failure(`${listed}, which switches the plugin off`, "Remove that entry.");
  const path = pathOf(entry);
  if (BY_NAME.test(entry.spec)) {
    const cure = `Unless your own registry has it, ${HOST_NAMES[host]} goes on without it. ${runInstall(host)}.`;
    return warning(`${listed}, but the package is not published`, cure);
  }
  if (path === undefined) return ok(listed);
  if (!existsSync(path))
    return failure(`${listed}, but ${path} does not exist`, `${runInstall(host)}, or correct the path.`);
  if (path.endsWith(".tgz")) {
    return entry.spec.startsWith("file:")
      ? ok(listed)
      : failure(`${listed}, but a tarball needs the file: prefix`, `Write "file:${path}".`);
  }
  return hasDependencies(path)
    ? ok(listed)
    : failure(`${listed}, but its dependencies are missing`, `Run \`npm install\` in ${path}`);
}

/** People paste this report into issues, and a git URL may hold a token. */
function listing({ spec, source }: PluginEntry): string {
  return `${spec.replace(/(?<=https?:\/\/)[^/]*@/, "")} is listed in ${source}`;
}

/** A local folder is known by its package's name, since the folder itself may have any. */
function nameOf(entry: Pick<PluginEntry, "spec" | "folder">): string {
  const path = pathOf(entry);
  if (path === undefined) return entry.spec;
  try {
    return String((JSON.parse(readFileSync(join(path, "package.json"), "utf8")) as { name?: unknown }).name);
  } catch {
    // A tarball, a single file or a wrong path: only the spec is left to go by.
    return entry.spec;
  }
}

function pathOf({ spec, folder }: Pick<PluginEntry, "spec" | "folder">): string | undefined {
  if (spec.startsWith("file:///")) return fileURLToPath(spec);
  const isPath = spec.startsWith("file:") || spec.startsWith(".") || isAbsolute(spec);
  return isPath ? resolve(folder, spec.replace(/^file:/, "")) : undefined;
}

function hasDependencies(folder: string): boolean {
  const places = createRequire(join(folder, "package.json")).resolve.paths("piscina") ?? [];
  return places.some((place) => existsSync(join(place, "piscina")));
}
