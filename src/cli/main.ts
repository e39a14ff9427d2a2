import { createRequire } from "node:module";
import { Command } from "commander";
import { doctorCommand } from "./doctor/command.ts";
import { replayCommand } from "./replay/command.ts";
import { printable } from "./terminal.ts";

const manifest = createRequire(import.meta.url)("../../package.json") as Record<
  "version" | "description",
  string
>;

/** Runs the `dcp-kernel` command. Never rejects: a failure is printed and sets the exit code. */
export async function main(argv: readonly string[]): Promise<void> {
  const program = new Command("dcp-kernel")
    .description(manifest.description)
    .version(manifest.version)
    .addCommand(replayCommand())
    .addCommand(doctorCommand());
  try {
    await program.parseAsync(argv);
  } catch (error) {
    console.error(`error: ${printable(error instanceof Error ? error.message : String(error))}`);
    process.exitCode = 1;
  }
}
