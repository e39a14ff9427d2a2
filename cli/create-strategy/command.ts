import { join, resolve } from "node:path";
import { Command } from "commander";

export function createStrategyCommand(): Command {
  return new Command("create-strategy")
    .description("write a new strategy package with its test")
    .argument("<name>", "such as lint-output, or @you/lint-output for a scoped package")
    .argument("[folder]", "where to write it (default: dcp-strategy-<name>)")
    .action(async (name: string, given: string | undefined) => {
      // Loaded here, so that the other commands and --help do not wait for the kernel.
      const { printable } = await import("../../kernel/index.ts");
      const { namesFor } = await import("./names.ts");
      const { scaffold } = await import("./scaffold.ts");
      const names = namesFor(name);
      const folder = given ?? names.folder;
      await scaffold(names, folder);
      const lines = [
        `Created ${names.npm}. The strategy "${names.strategy}" is in ${join(folder, "index.js")}.`,
        "",
        "  Test it there:  npm install && npm test",
        `  Try it:         add "strategyModules": [${JSON.stringify(resolve(folder))}] to dcp.jsonc`,
        "  Publish it:     npm publish",
      ];
      console.log(lines.map(printable).join("\n"));
    });
}
