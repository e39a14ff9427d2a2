import { Command } from "commander";

export function installCommand(): Command {
  return new Command("install")
    .description("list this copy of dcp-kernel as a plugin in OpenCode's global config")
    .option("--opencode <command>", "the command that starts OpenCode", "opencode")
    .action(async (options: { opencode: string }) => {
      // Loaded here, so that the other commands and --help do not wait for the kernel.
      const { printable } = await import("../../kernel/index.ts");
      const { install } = await import("./install.ts");
      await install(options.opencode, (line) => console.log(printable(line)));
    });
}
