import { Command } from "commander";
import { hostOption, type HostOptions } from "../host-option.ts";

export function installCommand(): Command {
  return new Command("install")
    .description("list this copy of dcp-kernel as a plugin in the host's global config")
    .addOption(hostOption("the host to install into"))
    .option("--opencode <command>", "the command that starts OpenCode, if it is not opencode")
    .action(async (options: HostOptions) => {
      // Loaded here, so that the other commands and --help do not wait for the kernel.
      const { printable } = await import("../../kernel/index.ts");
      const { install } = await import("./install.ts");
      await install(options, (line) => console.log(printable(line)));
    });
}
