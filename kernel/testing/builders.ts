/** Builders for the conversations that `testStrategy` plays. */
import type { Call } from "../conversation/conversation.ts";
import type { Facts, LineRange } from "../strategy-api.ts";

/** Relative paths in a test conversation start here. */
export const PROJECT = "/project";

/** A tool call with its result. */
export interface TestCall extends Pick<Call, "tool" | "input" | "result" | "status" | "attachments"> {
  readonly facts: Facts;
  /** What happened to the result before the strategy first saw it: all of it went, or some lines. */
  readonly pruned?: "removed" | readonly LineRange[];
}

export interface Words {
  readonly role: "user" | "assistant";
  readonly texts: readonly string[];
}

export interface Pause {
  readonly isPause: true;
}

/** A call is one model step, and so is a list of calls, which the model made in parallel. */
export type Step = TestCall | readonly TestCall[] | Words | Pause;

export interface CallDetails {
  /** The tool threw, and this is its message. It takes the place of the result. */
  readonly error?: string;
  /** The data of each image or document in the result. */
  readonly attachments?: readonly string[];
  /** Laid over the facts that the builder works out. */
  readonly facts?: Partial<Facts>;
}

export function user(text: string): Words {
  return { role: "user", texts: [text] };
}

/** A model step without a call. */
export function say(text: string): Words {
  return { role: "assistant", texts: [text] };
}

/** Model steps in which nothing happens, so that the calls before them grow older. */
export function idle(steps: number): Words {
  return { role: "assistant", texts: Array.from({ length: steps }, () => "Still working.") };
}

/** The cache expires here, so the next request applies every waiting proposal. */
export function pause(): Pause {
  return { isPause: true };
}

/** A call of any tool. */
export function call(
  tool: string,
  input: Call["input"],
  result: string,
  { error, attachments = [], facts }: CallDetails = {},
): TestCall {
  const none = { reads: [], changes: [], paths: [], textArguments: [], written: [], quotes: [] };
  return {
    tool,
    input,
    result: error ?? result,
    status: error === undefined ? "completed" : "error",
    attachments,
    facts: { kind: "other", label: tool, failed: error !== undefined, ...none, ...facts },
  };
}

export function command(
  line: string,
  output: string,
  { exitCode = 0, ...details }: CallDetails & { readonly exitCode?: number } = {},
): TestCall {
  const facts = {
    kind: "command",
    label: line,
    command: line,
    ...(exitCode !== 0 && { failed: true }),
  } as const;
  return call("shell", { command: line }, output, withFacts(facts, details));
}

/** Reads a file that holds `content`: all of it, or lines `first` to `last`, counted from 1. */
export function read(
  file: string,
  content: string,
  {
    first = 1,
    last = Infinity,
    ...details
  }: CallDetails & { readonly first?: number; readonly last?: number } = {},
): TestCall {
  const path = absolute(file);
  const all = content.replace(/\n$/, "").split("\n");
  const numbered = all.slice(first - 1, last).map((line, index) => `${first + index}: ${line}`);
  const span = { first, last: first + numbered.length - 1 };
  const whole = numbered.length === all.length;
  const input = whole ? { path: file } : { path: file, offset: first, limit: numbered.length };
  const result = [`Read file ${file}, lines ${span.first}-${span.last}`, ...numbered].join("\n");
  const shown = details.error === undefined && {
    reads: [{ path, span, whole }],
    numberedLines: { start: 1, end: 1 + numbered.length },
  };
  return call(
    "read",
    input,
    result,
    withFacts({ kind: "read", label: `read ${file}`, paths: [path], ...shown }, details),
  );
}

export function search(pattern: string, output: string, details: CallDetails = {}): TestCall {
  return call("grep", { pattern }, output, withFacts({ kind: "search", label: `grep ${pattern}` }, details));
}

export function write(file: string, content: string, details: CallDetails = {}): TestCall {
  const facts = { ...changeOf("write", file, "content", content), textArguments: ["content"] };
  return call("write", { path: file, content }, "Wrote the file.", withFacts(facts, details));
}

export function edit(
  file: string,
  oldString: string,
  newString: string,
  details: CallDetails = {},
): TestCall {
  const facts = {
    ...changeOf("edit", file, "newString", newString),
    textArguments: ["oldString", "newString"],
    quotes: oldString.split("\n"),
  };
  return call("edit", { path: file, oldString, newString }, "Edited the file.", withFacts(facts, details));
}

/** The call, with a result that someone else has already removed. */
export function removed(original: TestCall): TestCall {
  return { ...original, pruned: "removed" };
}

/** The call, with lines that someone else has already left out. */
export function shortened(original: TestCall, ...hidden: LineRange[]): TestCall {
  return { ...original, pruned: hidden };
}

/** Text of `count` different lines, large enough to be worth pruning from about ten on. */
export function lines(count: number, topic = "text"): string {
  const line = (_: unknown, index: number): string =>
    `This is line ${index + 1} of the ${topic}, and it is as long as a line of code.`;
  return Array.from({ length: count }, line).join("\n");
}

function absolute(file: string): string {
  return file.startsWith("/") ? file : `${PROJECT}/${file.replace(/^\.\//, "")}`;
}

function changeOf(kind: "write" | "edit", file: string, argument: string, text: string): Partial<Facts> {
  const path = absolute(file);
  return {
    kind,
    label: `${kind} ${file}`,
    changes: [path],
    paths: [path],
    written: [{ path, argument, text }],
  };
}

function withFacts(facts: Partial<Facts>, details: CallDetails): CallDetails {
  return { ...details, facts: { ...facts, ...details.facts } };
}
