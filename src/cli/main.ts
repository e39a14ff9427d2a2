import { createRequire } from "node:module";
import { Command } from "commander";

const { version, description } = createRequire(import.meta.url)("../../package.json") as Record<
  string,
  string
>;

/** Runs the `dcp-kernel` command. A failure is printed and sets the exit code. */
export async function main(argv: readonly string[]): Promise<void> {
  await new Command("dcp-kernel").description(description!).version(version!).parseAsync(argv);
}
