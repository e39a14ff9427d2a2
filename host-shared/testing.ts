/** What `dcp-kernel/testing` publishes: the tester, and builders of calls that have a real host's facts. */
import { PROJECT, type CallDetails, type TestCall } from "../kernel/testing/index.ts";
import { describe, type HostCall } from "./facts/describe.ts";

export * from "../kernel/testing/index.ts";

/** A call of any tool. */
export function call(
  tool: string,
  input: TestCall["input"],
  result: string,
  details?: CallDetails,
): TestCall {
  return build({ tool, input, result }, details);
}

export function command(
  line: string,
  output: string,
  { exitCode = 0, ...details }: CallDetails & { readonly exitCode?: number } = {},
): TestCall {
  return build({ tool: "shell", input: { command: line }, result: output }, details, { exitCode });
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
  const all = content.replace(/\n$/, "").split("\n");
  const numbered = all.slice(first - 1, last).map((line, index) => `${first + index}: ${line}`);
  const input =
    numbered.length === all.length ? { path: file } : { path: file, offset: first, limit: numbered.length };
  const result = [`Read file ${file}, lines ${first}-${first + numbered.length - 1}`, ...numbered].join("\n");
  // Only this notice tells that the file goes on. The facts need it, and a test's expected text does not.
  const notice = last < all.length ? `\n[Output truncated. Continue reading with offset: ${last + 1}]` : "";
  return build({ tool: "read", input, result }, details, { result: result + notice });
}

export function search(pattern: string, output: string, details?: CallDetails): TestCall {
  return call("grep", { pattern }, output, details);
}

export function write(file: string, content: string, details?: CallDetails): TestCall {
  return call("write", { path: file, content }, "Wrote the file.", details);
}

export function edit(file: string, oldString: string, newString: string, details?: CallDetails): TestCall {
  return call("edit", { path: file, oldString, newString }, "Edited the file.", details);
}

function build(
  made: Pick<TestCall, "tool" | "input" | "result">,
  { error, attachments = [], facts }: CallDetails = {},
  knownToHost: Partial<HostCall> = {},
): TestCall {
  const outcome =
    error === undefined
      ? { status: "completed" as const, attachments }
      : { status: "error" as const, attachments, result: error };
  const described = describe(
    { ...made, ...knownToHost, ...outcome, providerId: "", numbersLines: true },
    PROJECT,
  );
  return { ...made, ...outcome, facts: { ...described, ...facts } };
}
