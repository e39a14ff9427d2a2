/** Builders for the conversations that `testStrategy` plays. Those of calls need a host: see `host-shared`. */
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
  /** Laid over the facts that a host would give. */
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
