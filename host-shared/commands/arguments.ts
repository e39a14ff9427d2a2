/** Reads what the user typed after a subcommand. Each function throws a message for the user. */
import { parseHandles, type SweepScope } from "../../kernel/index.ts";

/** A bare number counts calls, as in DCP. `#16`, a range or several numbers name them. */
export function sweepScopeIn(text: string): SweepScope {
  if (text === "") return undefined;
  if (/^0*[1-9]\d*$/.test(text)) return Number(text);
  const { ids, files } = wordsIn(text);
  if (ids.length > 0 && files.length === 0 && !/^0+$/.test(text)) return ids;
  throw new Error(`Give a whole number from 1 up, or ids as in #16 or 12-40, not "${text}".`);
}

export function idsIn(text: string): readonly string[] | "all" {
  const { ids, files } = targetsIn(text);
  return ids === "all" ? ids : [...ids, ...files];
}

export function targetsIn(text: string): { ids: readonly string[] | "all"; files: readonly string[] } {
  if (text.toLowerCase() === "all") return { ids: "all", files: [] };
  const targets = wordsIn(text);
  if (targets.ids.length + targets.files.length > 0) return targets;
  throw new Error("Name the results, as in 17 or 12-40. /dcp list shows their ids.");
}

/** Gives nothing if nothing was typed. */
export function choiceIn<const Choice extends string>(
  text: string,
  ...choices: Choice[]
): Choice | undefined {
  const choice = choices.find((each) => each === text.toLowerCase());
  if (choice || text === "") return choice;
  throw new Error(`Expected ${[...choices, "nothing"].join(" or ")}, not "${text}".`);
}

/** In quotes, or up to a space or a comma, except the commas in a glob's braces. */
const WORD = /"([^"]+)"|'([^']+)'|((?:\{[^\s{}]*\}|[^\s,])+)/g;

/** What is no id is a path or a glob. A host's file picker puts `@` before a path. */
function wordsIn(text: string): Record<"ids" | "files", string[]> {
  const words = { ids: [] as string[], files: [] as string[] };
  const joined = text.replace(/(?<=(?:^|[ ,])#?\d+) ?([-–]) ?(?=#?\d+(?:$|[ ,]))/g, "$1");
  for (const [, double, single, bare = ""] of joined.matchAll(WORD)) {
    if (parseHandles(bare)) words.ids.push(bare);
    else words.files.push(double ?? single ?? bare.replace(/^@(?=.)/, ""));
  }
  return words;
}
