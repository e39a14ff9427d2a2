import { Command } from "commander";
import { createStrategyCommand } from "./create-strategy/command.ts";
import { doctorCommand } from "./doctor/command.ts";
import { installCommand } from "./install/command.ts";
import { manifest } from "./manifest.ts";
import { replayCommand } from "./replay/command.ts";

/** Runs the `dcp-kernel` command. Never rejects: a failure is printed and sets the exit code. */
export async function main(argv: readonly string[]): Promise<void> {
  const program = new Command("dcp-kernel")
    .description(manifest.description)
    .version(manifest.version)
    .addCommand(installCommand())
    .addCommand(replayCommand())
    .addCommand(doctorCommand())
    .addCommand(createStrategyCommand());
  try {
    await program.parseAsync(argv);
  } catch (error) {
    const { messageOf, printable } = await import("../kernel/index.ts");
    console.error(`error: ${printable(messageOf(error))}`);
    process.exitCode = 1;
  }
}
