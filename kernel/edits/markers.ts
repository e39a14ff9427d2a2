/** The wording of every line that we add to a result. Each is sent again and again, so each is terse. */
import { sum } from "../support/sum.ts";
import { omittedArguments, type Change } from "./edit.ts";

export interface TrailerFacts {
  readonly handle: number;
  readonly failed: boolean;
  /** How the model can see the original, if it can. */
  readonly wayBack: "recall" | "repeat" | undefined;
}

/** A strategy's or a model's text must stay on its marker's line, and be valid Unicode. */
function inline(text: string): string {
  return text.replace(/\s+/g, " ").trim().toWellFormed();
}

function count(lines: number): string {
  return lines === 1 ? "1 line" : `${lines} lines`;
}

/** `target` is a handle, or the label of a call that shows none. */
export function gapMarker(note: string, target?: number | string): string {
  if (target === undefined) return `[dcp ${inline(note)}]`;
  return `[dcp ${inline(note)}: see ${typeof target === "number" ? `#${target}` : `the last ${inline(target)} above`}]`;
}

export function removedLinesMarker(lines: number): string {
  return `[dcp ${count(lines)} removed]`;
}

export function summaryMarker(summary: string): string {
  return `[dcp ${summary.trim().toWellFormed()}]`;
}

/** In a fresh result, each line of ours starts as a marker. */
export function condensedMarker(summary: string): string {
  return summary
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => gapMarker(line))
    .join("\n");
}

export function trailer(changes: readonly Change[], { handle, failed, wayBack }: TrailerFacts): string {
  if (changes.length === 0) return `[dcp #${handle}]`;
  const advice = { recall: `; recall ${handle} has it all`, repeat: "; repeat the call to see it all" };
  return `[dcp #${handle} ${describeChanges(changes, failed).join(", ")}${wayBack ? advice[wayBack] : ""}]`;
}

export function offersRecall(line: string): boolean {
  return line.endsWith(" has it all]");
}

function describeChanges(changes: readonly Change[], failed: boolean): string[] {
  const clauses: string[] = [];
  const removal = changes.find(({ kind }) => kind === "removal");
  if (removal) {
    const lines = sum(removal.splices, ({ start, end }) => end - start);
    const what = removal.dropsAttachments ? `${count(lines)} and attachments` : count(lines);
    clauses.push(`${failed ? "failed, " : ""}${what} removed (${inline(removal.reason)})`);
  }
  if (changes.some(({ kind }) => kind === "gap")) clauses.push("shortened");
  if (!removal && changes.some(({ kind }) => kind === "trim")) clauses.push("terminal noise removed");
  const omitted = omittedArguments(changes);
  if (omitted.length > 0) clauses.push(`left out of the call: ${inline(omitted.join(", "))}`);
  return clauses;
}

export function nudgeMarker(tools: readonly string[], candidates: readonly string[]): string {
  return `[dcp If you are done with any of these, ${tools.join(" or ")} them: ${inline(candidates.join("; "))}]`;
}
