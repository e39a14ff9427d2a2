import { Command, InvalidArgumentError, Option } from "commander";
import { hostOption, type HostOptions } from "../host-option.ts";
import { PRESETS } from "./presets.ts";
import type { PricingOptions } from "./pricing.ts";

export interface ReplayOptions extends PricingOptions, HostOptions {
  readonly sample?: boolean;
  readonly recent?: number;
  readonly hostPrompt?: number;
  readonly config?: string;
  readonly projectStrategies?: boolean;
  readonly json?: boolean;
  readonly html?: string;
  readonly svg?: string;
}

export function replayCommand(): Command {
  const prices = new Option("--prices <preset>", "the model to bill; auto follows each recording")
    .choices(["auto", ...Object.keys(PRESETS)])
    .default("auto");
  return new Command("replay")
    .description("show what pruning would have saved on recorded sessions")
    .argument("[paths...]", "OpenCode exports, logs of pi, Claude Code or Codex, or folders of them")
    .option(
      "--recent <count>",
      "replay this project's latest sessions, from every installed agent",
      wholeNumber,
    )
    .option("--opencode <command>", "the command that starts OpenCode, if it is not opencode")
    .option("--sample", "replay the synthetic sample session")
    .addOption(prices)
    .option("--input-price <dollars>", "per million uncached input tokens", price)
    .option("--cache-read-price <dollars>", "per million tokens read from the cache", price)
    .option("--cache-write-price <dollars>", "per million tokens written to the cache", price)
    .option("--context-window <tokens>", "the most tokens that a request may hold", wholeNumber)
    .option("--compact-at <tokens>", "the size at which the host compacts", wholeNumber)
    .option("--host-prompt <tokens>", "the size of the host's system text and tools", wholeNumber)
    .addOption(hostOption("the host whose dcp.jsonc applies"))
    .option("--config <file>", "a dcp.jsonc to apply on top of your own")
    .option("--project-strategies", "also run the strategies that this project brings, with your rights")
    .option("--json", "print the report as JSON")
    .option("--html <file>", "also write a page with charts", fileEndingIn(".html", ".htm"))
    .option("--svg <file>", "also draw the session as a picture", fileEndingIn(".svg"))
    .action(async (paths: string[], options: ReplayOptions, command: Command) => {
      if (paths.length === 0 && !options.recent && !options.sample) {
        command.error("error: name a session's file or a folder, or use --recent <count> or --sample");
      }
      // Loaded here, so that the other commands and --help do not wait for it.
      const { run } = await import("./run.ts");
      await run(paths, options);
    });
}

function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number above 0, in digits only.");
}

function price(text: string): number {
  const dollars = Number(/^\$?(\d{0,6}\.?\d+)$/.exec(text)?.[1]);
  if (dollars > 0) return dollars;
  throw new InvalidArgumentError("Expected dollars above 0, such as 3 or 0.25.");
}

/** Whoever takes `--html` for a switch would otherwise overwrite the export that follows it. */
function fileEndingIn(...endings: string[]): (path: string) => string {
  return (path) => {
    if (endings.some((ending) => path.toLowerCase().endsWith(ending))) return path;
    throw new InvalidArgumentError(`Expected the name of the file to write, ending in ${endings[0]}.`);
  };
}
