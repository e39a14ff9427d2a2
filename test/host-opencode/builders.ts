/** Messages as the two OpenCode lines store them. */
import type { Usage } from "../../kernel/index.ts";
import { MAX_OUTPUT, MODELS, type HostSettings } from "../conformance/driver.ts";

export const MODEL = { providerID: "anthropic", modelID: "claude-sonnet-4-5" };
export const TOKENS = { input: 5, output: 20, reasoning: 7, cache: { read: 900, write: 100 } };
export const USAGE = { input: 5, output: 27, cacheRead: 900, cacheWrite: 100 };

const timeOf = (id: string) => ({ created: 1000 * Number(id.replace(/\D/g, "")) });

export const numberedLines = (count: number, first = 1) =>
  Array.from(
    { length: count },
    (_, index) => `${first + index}: const value${first + index} = compute(${index});`,
  );

export const v1 = {
  user: (id: string, parts: any[] | string = "Go", info = {}): any => ({
    info: { id, sessionID: "ses", role: "user", time: timeOf(id), agent: "build", model: MODEL, ...info },
    parts: typeof parts === "string" ? [v1.text(parts)] : parts,
  }),
  assistant: (id: string, parts: any[], info = {}): any => ({
    info: { id, sessionID: "ses", role: "assistant", time: timeOf(id), ...MODEL, tokens: TOKENS, ...info },
    parts: [{ type: "step-start" }, ...parts],
  }),
  text: (text: string, fields = {}) => ({ type: "text", text, ...fields }),
  tool: (tool: string, state: object, fields = {}) => ({
    type: "tool",
    callID: "call",
    tool,
    state: { status: "completed", input: {}, time: {}, ...state },
    ...fields,
  }),
  readOutput: (lines: string[], footer = `(End of file - total ${lines.length} lines)`) =>
    ["<path>/repo/a.ts</path>", "<type>file</type>", "<content>", ...lines, "", footer, "</content>"].join(
      "\n",
    ),
  read: (lines = 150) =>
    v1.tool("read", { input: { filePath: "a.ts" }, output: v1.readOutput(numberedLines(lines)) }),
  /** The question and the summary. */
  compaction: (id: string, summaryId: string, tailStartId?: string) => [
    v1.user(id, [{ type: "compaction", tail_start_id: tailStartId }]),
    v1.assistant(summaryId, [v1.text("Summary")], { summary: true, finish: "stop", parentID: id }),
  ],
};

export const v2 = {
  model: { providerID: MODEL.providerID, id: MODEL.modelID },
  user: (id: string, text = "Go"): any => ({ id, type: "user", time: timeOf(id), text }),
  assistant: (id: string, content: any[]): any => ({
    id,
    type: "assistant",
    time: timeOf(id),
    model: v2.model,
    tokens: TOKENS,
    content,
  }),
  tool: (name: string, state: object) => ({
    type: "tool",
    id: "call",
    name,
    state: { status: "completed", input: {}, ...state },
  }),
  compaction: (id: string, status = "completed"): any => ({
    id,
    type: "compaction",
    time: timeOf(id),
    status,
    summary: "Summary",
  }),
};

/** The same as the messages of an OpenCode 2 request. */
export const request2 = {
  user: (id: string, text = "Go"): any => ({ id, role: "user", content: [{ type: "text", text }] }),
  step: (
    id: string,
    calls: [name: string, input: object, result: object][],
    before: object[] = [],
  ): any[] => [
    {
      id,
      role: "assistant",
      content: [...before, ...calls.map(([name, input]) => ({ type: "tool-call", id: "call", name, input }))],
    },
    ...calls.map(([name, , result]) => ({
      role: "tool",
      content: [{ type: "tool-result", id: "call", name, result }],
    })),
  ],
};

/** Gives every call the same rewrite. */
export const rewriteAll = (messages: readonly any[], rewrite = {}) => ({
  rewrites: new Map<any, any>(
    messages
      .flatMap((message) => message.calls)
      .map((call) => [call, { result: "[dcp]", dropAttachments: false, omitArguments: [], ...rewrite }]),
  ),
  withoutReasoning: new Set<any>(),
  folded: new Set<any>(),
  notes: new Map(),
});

/** The models of the conformance suite, as either line lists them. */
export const listedModels = () =>
  Object.entries(MODELS).map(([id, { window, prices }]) => ({
    id,
    providerID: MODEL.providerID,
    limit: { context: window, output: MAX_OUTPUT },
    cost: {
      input: prices.input,
      output: prices.output,
      cache: { read: prices.cacheRead, write: prices.cacheWrite },
    },
  }));

export const toTokens = (usage?: Usage) =>
  usage && {
    input: usage.input,
    output: usage.output,
    cache: { read: usage.cacheRead, write: usage.cacheWrite },
  };

/** The sections of `opencode.json` that both lines read alike. */
export const toHostConfig = ({ outputCap, compactionReserve }: HostSettings) => ({
  tool_output: { max_lines: outputCap?.lines, max_bytes: outputCap?.bytes },
  compaction: { reserved: compactionReserve },
});

export const withNumbers = (content: string, first: number) =>
  content.split("\n").map((line, index) => `${first + index}: ${line}`);
