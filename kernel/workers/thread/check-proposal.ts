import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { keyName } from "../../config/wording.ts";
import type { HistoryStep, LineRange, Place, Proposal, ToolCall } from "../../strategy-api.ts";
import { plainLine } from "./plain-text.ts";

const MAX_NOTE_CHARACTERS = 300;

const MAX_TITLE_CHARACTERS = 2000;

const index = z.int().nonnegative();
const range = z.object({ start: index, end: index });
const note = z.string().max(MAX_NOTE_CHARACTERS).overwrite(plainLine).min(1);
const base = z.object({ call: z.string(), reason: note });
const prune = base.extend({ supersededBy: z.string().optional(), overdue: z.number().optional() });
const place = z.union([
  range.extend({ call: z.string() }),
  z.object({ call: z.string(), argument: z.string() }),
]);

const proposalSchema = z.discriminatedUnion("action", [
  base.extend({
    action: z.literal("shorten"),
    gaps: z.array(range.extend({ note, sameAs: place.optional() })).optional(),
    trims: z.array(z.object({ line: index, text: z.string() })).optional(),
  }),
  base.extend({
    action: z.literal("condense"),
    summary: z.string().trim().min(1),
    keep: z.array(range).optional(),
  }),
  prune.extend({
    action: z.literal("remove"),
    keep: z.array(range).optional(),
    summary: z.string().optional(),
  }),
  prune.extend({ action: z.literal("omitArguments"), names: z.array(z.string()).min(1) }),
  base.extend({ action: z.literal("keep") }),
  prune.pick({ reason: true, overdue: true }).extend({
    action: z.literal("fold"),
    first: z.string(),
    last: z.string(),
    digest: z.array(
      z.object({ title: z.string().max(MAX_TITLE_CHARACTERS).overwrite(plainLine).min(1), text: z.string() }),
    ),
  }),
]) satisfies z.ZodType<Proposal>;

type FindCall = (id: string) => ToolCall | undefined;

/** A plain copy of a proposal that makes sense. For anything else, it throws an error that says why. */
export function checkProposal(value: unknown, findCall: FindCall, steps: readonly HistoryStep[]): Proposal {
  const parsed = proposalSchema.safeParse(value);
  if (!parsed.success) {
    const { path, message } = parsed.error.issues[0]!;
    throw new Error(`${keyName(["proposal", ...path])}: ${message}`);
  }
  const proposal = parsed.data;
  if (proposal.action === "fold") {
    const [first, last] = [proposal.first, proposal.last].map((id) =>
      steps.findIndex((step) => step.id === id),
    );
    expect(first! >= 0 && first! <= last!, "first and last must be the ids of two steps, in order");
    return proposal;
  }
  const call = existing(proposal.call, findCall);
  if ("supersededBy" in proposal && proposal.supersededBy !== undefined) {
    const later = existing(proposal.supersededBy, findCall);
    expect(later !== call && later.age <= call.age, "supersededBy must be a later call");
  }
  if (proposal.action === "remove" || proposal.action === "condense")
    for (const kept of proposal.keep ?? []) expectLines(kept, call);
  if (proposal.action === "omitArguments") for (const name of proposal.names) expectArgument(name, call);
  if (proposal.action === "shorten") {
    for (const gap of proposal.gaps ?? []) {
      expectLines(gap, call);
      if (gap.sameAs) expectPlace(gap.sameAs, existing(gap.sameAs.call, findCall), call);
    }
    for (const { line, text } of proposal.trims ?? []) {
      expectLines({ start: line, end: line + 1 }, call);
      expect(dropsOnlyNoise(call.lines[line]!, text), `the trim of line ${line} changes more than its noise`);
    }
  }
  return proposal;
}

/** A trim leaves no mark on its line, so it may drop only what a terminal would not show in the end. */
function dropsOnlyNoise(line: string, text: string): boolean {
  const plain = stripVTControlCharacters(line);
  return plain.includes(text) && `\r${plain.trimEnd()}`.endsWith(`\r${text.trimEnd()}`);
}

function expect(condition: boolean, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

function existing(id: string, findCall: FindCall): ToolCall {
  const call = findCall(id);
  expect(call !== undefined, `no call has the id ${JSON.stringify(id.slice(0, 60))}`);
  return call;
}

function expectLines({ start, end }: LineRange, { lines }: ToolCall): void {
  expect(
    start < end && end <= lines.length,
    `${start}..${end} is not a range of the result's ${lines.length} lines`,
  );
}

function expectArgument(name: string, { input }: ToolCall): void {
  expect(Object.hasOwn(input, name), `the call has no argument ${JSON.stringify(name.slice(0, 60))}`);
}

function expectPlace(place: Place, target: ToolCall, call: ToolCall): void {
  expect(target !== call && target.age >= call.age, "sameAs must name an earlier call");
  if ("argument" in place) expectArgument(place.argument, target);
  else expectLines(place, target);
}
