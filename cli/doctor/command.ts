import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { hostOption, type HostOptions } from "../host-option.ts";
import { printableJson } from "../json.ts";

interface Options extends HostOptions {
  readonly projectStrategies?: boolean;
  readonly all?: boolean;
  readonly json?: boolean;
}

export function doctorCommand(): Command {
  return new Command("doctor")
    .description("check the installation, the config and the strategies, and say how to mend them")
    .argument("[folder]", "the project to check", ".")
    .addOption(hostOption("the host to check"))
    .option("--opencode <command>", "the command that starts OpenCode, if it is not opencode")
    .option("--project-strategies", "also load the strategies that the project brings, with your rights")
    .option("--all", "also list the settings that have their default")
    .option("--json", "print the report as JSON")
    .action(async (folder: string, options: Options, command: Command) => {
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
        command.error(`error: ${JSON.stringify(folder)} is not a folder`);
      }
      // Loaded here, so that the other commands and --help do not wait for the kernel.
      const { examine } = await import("./examine.ts");
      const { countOf, render } = await import("./render.ts");
      const report = await examine(resolve(folder), options, options.projectStrategies ?? false);
      console.log(options.json ? printableJson(report) : render(report, options.all ?? false));
      if (countOf(report, "failure") > 0) process.exitCode = 1;
    });
}
