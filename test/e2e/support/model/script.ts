import type { ModelRequest } from "./request.ts";

type Invocation = [tool: string, input: object];

export type Part =
  | { type: "thinking"; text: string }
  | { type: "call"; invoke: (request: ModelRequest) => Invocation; subagent?: Script };

/** One answer of the model. A string is plain text, and the calls of one list run in parallel. */
export type Answer = string | Part | (string | Part)[];

/** An answer, or a function that makes one from the request, and may hold the model up meanwhile. */
export type Step = Answer | ((request: ModelRequest) => Answer | Promise<Answer>);

/** The answers to one prompt. When they run out, the model says "Done." */
export type Script = Step[];

/** The host's own tool names tell which line is asking. */
const isLine1 = (request: ModelRequest) => !request.tools.includes("shell");
const takes = (request: ModelRequest, tool: string, argument: string) =>
  request.ofType("tool").some(({ name, schema }) => name === tool && argument in schema.properties);
const pathArgument = (request: ModelRequest, path: string) =>
  takes(request, "read", "filePath") ? { filePath: path } : { path };
const hostCall = (invoke: (request: ModelRequest) => Invocation): Part => ({ type: "call", invoke });

/** Calls `tool`, or the patch tool on models that are given that instead. */
const fileChange = (tool: string, path: string, input: Record<string, string>, patchLines: string[]) =>
  hostCall((request) => {
    if ("oldString" in input && takes(request, tool, "edits"))
      return [tool, { path, edits: [{ oldText: input.oldString, newText: input.newString }] }];
    if (request.tools.includes(tool)) return [tool, { ...pathArgument(request, path), ...input }];
    const patchText = ["*** Begin Patch", ...patchLines, "*** End Patch"].join("\n");
    return [isLine1(request) ? "apply_patch" : "patch", { patchText }];
  });

const prefixed = (sign: string, text: string) => text.split("\n").map((line) => sign + line);

export const think = (text: string): Part => ({ type: "thinking", text });

/** Any tool, by its exact name. */
export const call = (tool: string, input: object) => hostCall(() => [tool, input]);

export const read = (path: string, range: { offset?: number; limit?: number } = {}) =>
  hostCall((request) => ["read", { ...pathArgument(request, path), ...range }]);

export const shell = (command: string) =>
  hostCall((request) => [isLine1(request) ? "bash" : "shell", { command }]);

export const write = (path: string, content: string) =>
  fileChange("write", path, { content }, [`*** Add File: ${path}`, ...prefixed("+", content)]);

export const edit = (path: string, oldString: string, newString: string) =>
  fileChange("edit", path, { oldString, newString }, [
    `*** Update File: ${path}`,
    "@@",
    ...prefixed("-", oldString),
    ...prefixed("+", newString),
  ]);

/** Starts a subagent that follows `script`. */
export const subagent = (prompt: string, script: Script = []): Part => ({
  type: "call",
  subagent: script,
  invoke: (request) =>
    isLine1(request)
      ? ["task", { description: "Delegated work", prompt, subagent_type: "general" }]
      : ["subagent", { description: "Delegated work", prompt, agent: "general" }],
});
