/** The promises of docs/architecture.md, as checks on one request. They read only what a provider would. */
import { isDeepStrictEqual, stripVTControlCharacters } from "node:util";
import { expect } from "vitest";
import { PROTECTED_FILE } from "./actions.ts";
import type { Block } from "../driver.ts";

type Of<Kind> = Extract<Block, { kind: Kind }>;

const all = <Kind extends "call" | "result">(blocks: Block[], kind: Kind) =>
  blocks.filter((block): block is Of<Kind> => block.kind === kind);
const withoutThinking = (blocks: Block[]) => blocks.filter(({ kind }) => kind !== "thinking");
const thoughts = (blocks: Block[]) =>
  blocks.flatMap((block) => (block.kind === "thinking" ? block.text : []));
const ownLines = (text: string) =>
  stripVTControlCharacters(text)
    .split(/[\r\n]/)
    .filter((line) => line && !line.startsWith("[dcp"));

export const handleOf = (text: string) => /\[dcp #(\d+)[^\n]*$/.exec(text)?.[1];
export const isRemoved = (text: string) => /\[dcp #\d+ [^\n]*removed \([^\n]*$/.test(text);

export interface Pair {
  sentCall: Of<"call">;
  sent: Of<"result">;
  call: Of<"call">;
  original: Of<"result">;
}

export function pairs(sent: Block[], whole: Block[]): Pair[] {
  const [sentCalls, sentResults, calls] = [all(sent, "call"), all(sent, "result"), all(whole, "call")];
  return all(whole, "result").map((original, at) => ({
    original,
    call: calls[at]!,
    sent: sentResults[at]!,
    sentCall: sentCalls[at]!,
  }));
}

export const isNote = (block: Block) => block.kind === "user" && block.text.startsWith("[dcp");

/** Every message of a story has a text of its own, which only its reasoning precedes. */
function messagesOf(blocks: Block[]) {
  const messages: Block[][] = [];
  for (const [at, block] of blocks.entries()) {
    if ("tool" in block || blocks[at - 1]?.kind === "thinking") messages.at(-1)!.push(block);
    else messages.push([block]);
  }
  return messages;
}

/**
 * The history with the request's folds: only steps without a protected call may be missing, and one note stands for
 * each run of them. Words may go only from a window that is too small. The other promises are then checked against this.
 */
export function withFoldsOf(sent: Block[], whole: Block[], mayLoseWords: boolean): Block[] {
  const notes = sent.filter(isNote) as Of<"user">[];
  for (const { text } of notes)
    expect(text.split("\n").filter((line) => !/^(\[dcp |\|)/.test(line))).toEqual([]);
  const said = new Set(sent.flatMap((block) => ("tool" in block ? [] : block.text)));
  const isFolded = (message: Block[] = []) =>
    (mayLoseWords || all(message, "call").length > 0) &&
    withoutThinking(message).some((block) => !("tool" in block) && !said.has(block.text));
  const expected = messagesOf(whole).flatMap((message, at, messages) => {
    if (!isFolded(message)) return message;
    expect(all(message, "call").filter(mayLoseWords ? namesProtectedFile : mustStayInView)).toEqual([]);
    if (isFolded(messages[at + 1])) return [];
    expect(notes.some(isRunNote), "a note stands for the folded steps").toBe(true);
    return notes.splice(notes.findIndex(isRunNote), 1);
  });
  // A digest stays when the steps before it are restored.
  for (const digest of notes.filter((note) => !isRunNote(note))) {
    const following = withoutThinking(sent).length - withoutThinking(sent).indexOf(digest) - 1;
    const before = withoutThinking(expected).at(-1 - following)!;
    expected.splice(expected.indexOf(before) + 1, 0, digest);
  }
  return expected;
}

const isRunNote = ({ text }: Of<"user">) => text.startsWith("[dcp folded");

const namesProtectedFile = ({ input }: Of<"call">) => Object.values(input).includes(PROTECTED_FILE);
/** A subagent's answer counts as words. */
const mustStayInView = (call: Of<"call">) =>
  namesProtectedFile(call) || ["task", "subagent"].includes(call.tool);

export function wordsAndCallsStay(sent: Block[], whole: Block[]) {
  const outline = (block: Block) =>
    "tool" in block ? [block.kind, block.tool, "failed" in block && block.failed] : block;
  expect(withoutThinking(sent).map(outline)).toEqual(withoutThinking(whole).map(outline));
}

export function nothingIsReworded({ sentCall, sent, call, original }: Pair) {
  expect(call.input).toMatchObject(sentCall.input);
  if (sent.text === original.text) return expect([sentCall, sent]).toEqual([call, original]);
  expect(handleOf(sent.text), "an edited result ends with its handle").toBeDefined();
  expect(sent.text.isWellFormed()).toBe(true);
  const plain = stripVTControlCharacters(original.text);
  // What stands in for a removed result, such as the model's notes, may take several lines.
  const kept = isRemoved(sent.text)
    ? sent.text.replace(/^\[dcp (?!#|\d+ lines? removed)[^]*/m, "")
    : sent.text;
  let at = 0;
  for (const line of ownLines(kept)) {
    at = plain.indexOf(line, at);
    expect(at, `"${line}" is verbatim and in order`).toBeGreaterThanOrEqual(0);
  }
}

export function protectedIsUntouched({ sentCall, sent, call, original }: Pair) {
  if (mustStayInView(call) || ["discard", "extract"].includes(call.tool)) {
    expect([sentCall, sent]).toEqual([call, original]);
  }
}

/** Whatever a result that is not removed leaves out can be read earlier in the same request. */
export function noPointerDangles(exchanges: Pair[]) {
  let shown = "";
  const images = new Set<string>();
  for (const { sentCall, sent, original } of exchanges) {
    shown += `${Object.values(sentCall.input).join("\n")}\n${sent.text}\n`;
    for (const image of sent.images) images.add(image);
    if (isRemoved(sent.text) || sent.text.startsWith(original.text)) continue;
    const lost = original.text.match(/export const .*/g)?.filter((line) => !shown.includes(line)) ?? [];
    expect([...lost, ...original.images.filter((image) => !images.has(image))]).toEqual([]);
  }
}

export interface Thought {
  isBound: boolean;
  /** The request that it answered, without reasoning, and the last reasoning in that request. */
  origin: string;
  follows: string | undefined;
}

export function originOf(blocks: Block[]): Omit<Thought, "isBound"> {
  return { origin: JSON.stringify(withoutThinking(blocks)), follows: thoughts(blocks).at(-1) };
}

export function reasoningIsLegal(sent: Block[], whole: Block[], known: Map<string, Thought>) {
  const isFree = (text: string) => !known.get(text)!.isBound;
  expect(thoughts(sent).filter(isFree)).toEqual(thoughts(whole).filter(isFree));
  for (const [at, block] of sent.entries()) {
    if (block.kind !== "thinking" || isFree(block.text)) continue;
    const { origin, follows } = known.get(block.text)!;
    const now = originOf(sent.slice(0, at));
    expect(now.origin === origin, `${block.text} follows an edit`).toBe(true);
    expect([follows, undefined], `${block.text} follows a gap`).toContain(now.follows);
  }
}

/** Without a prune, a request may differ from the last one only by what the user has asked to restore. */
export function prefixIsKept(sent: Block[], previous: Block[], whole: Block[], mayRestore: boolean) {
  if (!mayRestore) return expect(sent.slice(0, previous.length)).toEqual(previous);
  const [now, original] = [withoutThinking(sent), withoutThinking(whole)];
  const unlabelled = (block: Block) =>
    block.kind === "result"
      ? { ...block, text: block.text.replace(/\n?(\[dcp If .*\n)?\[dcp #\d+\]$/, "").trimEnd() }
      : block;
  for (const [at, block] of withoutThinking(previous).entries()) {
    if (!isDeepStrictEqual(now[at], block)) expect(unlabelled(now[at]!)).toEqual(unlabelled(original[at]!));
  }
}
