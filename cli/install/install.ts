import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../../kernel/index.ts";
import { listPlugins } from "../doctor/opencode-config.ts";
import { findOpenCode } from "../doctor/opencode-version.ts";
import { checkPlugin, isOurs } from "../doctor/plugin.ts";
import { packageFolder } from "../manifest.ts";
import { listPlugin } from "./plugin-list.ts";

/** Points OpenCode at this copy, which already has its dependencies. Running it again changes nothing. */
export async function install(openCodeCommand: string, say: (line: string) => void): Promise<void> {
  const { line, finding: version } = await findOpenCode(openCodeCommand);
  const spec = pathToFileURL(packageFolder).href;
  const { entries, globalFiles, globalFile, unreadable, terminal } = listPlugins(
    line,
    process.cwd(),
    process.env,
  );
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
    const keys = line === 2 ? ["plugins", "plugin"] : ["plugin"];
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
  for (const finding of [version, ...checkPlugin(listPlugins(line, process.cwd(), process.env))]) {
    if ("cure" in finding) say(`warning: ${finding.text}. ${finding.cure}`);
  }
  say("Restart OpenCode, and type /dcp.");
}
