/** Rows as pi, Claude Code and Codex write them, a second apart. */

const START = Date.UTC(2026, 3, 1);

export const jsonLines = (rows: object[]) =>
  rows
    .map(
      (row, index) => `${JSON.stringify({ timestamp: new Date(timeOfRow(index)).toISOString(), ...row })}\n`,
    )
    .join("");

export const timeOfRow = (index: number) => START + 1000 * index;

export const FILE_LINES = Array.from(
  { length: 120 },
  (_, n) => `export const value${n} = compute(${n}); // ☕`,
);

export const pi = {
  header: (cwd = "/repo", id = "pi-1") => ({ type: "session", version: 3, id, cwd }),
  user: (text: string) => ({ type: "message", message: { role: "user", content: [{ type: "text", text }] } }),
  assistant: (content: object[], fields = {}) => ({
    type: "message",
    message: {
      role: "assistant",
      content,
      provider: "anthropic",
      model: "claude-sonnet-4-5",
      usage: { input: 10, output: 5, cacheRead: 2000, cacheWrite: 300 },
      stopReason: "stop",
      ...fields,
    },
  }),
  call: (id: string, name: string, input: object) => ({ type: "toolCall", id, name, arguments: input }),
  result: (toolCallId: string, text: string, isError = false) => ({
    type: "message",
    message: { role: "toolResult", toolCallId, content: [{ type: "text", text }], isError },
  }),
  /** Gives the entries the ids e0, e1 and so on. Each follows the one before, unless it names a parent. */
  log: (entries: object[], header?: object): object[] => [
    header ?? pi.header(),
    ...entries.map((entry, n) => ({ id: `e${n}`, parentId: n ? `e${n - 1}` : null, ...entry })),
  ],
};

export const claude = {
  user: (content: string | object[], fields = {}) => ({
    type: "user",
    message: { role: "user", content },
    ...fields,
  }),
  /** One block of the response `id`. */
  block: (id: string, block: object, usage = {}, model = "claude-sonnet-4-5") => ({
    type: "assistant",
    message: {
      id,
      model,
      role: "assistant",
      content: [block],
      usage: {
        input_tokens: 10,
        cache_read_input_tokens: 2000,
        cache_creation_input_tokens: 300,
        output_tokens: 5,
        ...usage,
      },
    },
  }),
  call: (id: string, name: string, input: object) => ({ type: "tool_use", id, name, input }),
  result: (id: string, content: string | object[], fields = {}, isError = false) =>
    claude.user([{ type: "tool_result", tool_use_id: id, content, is_error: isError }], {
      toolUseResult: { content },
      ...fields,
    }),
  /** Gives the rows the ids r0, r1 and so on. Each follows the one before, unless it names a parent. */
  log: (rows: object[], fields = {}): object[] => [
    { type: "permission-mode", permissionMode: "auto", sessionId: "cc-1" },
    ...rows.map((row, n) => ({
      parentUuid: n ? `r${n - 1}` : null,
      isSidechain: false,
      uuid: `r${n}`,
      cwd: "/repo",
      sessionId: "cc-1",
      ...fields,
      ...row,
    })),
  ],
};

export const codex = {
  item: (type: string, fields: object) => ({ type: "response_item", payload: { type, ...fields } }),
  event: (type: string, fields: object) => ({ type: "event_msg", payload: { type, ...fields } }),
  message: (role: string, text: string) =>
    codex.item("message", {
      role,
      content: [{ type: role === "assistant" ? "output_text" : "input_text", text }],
    }),
  call: (id: string, cmd: string) =>
    codex.item("function_call", { name: "exec_command", arguments: JSON.stringify({ cmd }), call_id: id }),
  result: (id: string, text: string, exitCode = 0) =>
    codex.item("function_call_output", {
      call_id: id,
      output: `Chunk ID: ${id}\nWall time: 0.1 seconds\nProcess exited with code ${exitCode}\nOutput:\n${text}`,
    }),
  usage: (total: number, input = 2310) =>
    codex.event("token_count", {
      info: {
        total_token_usage: { total_tokens: total },
        last_token_usage: { input_tokens: input, cached_input_tokens: 2000, output_tokens: 5 },
        model_context_window: 258_400,
      },
    }),
  log: (rows: object[], meta = {}): object[] => [
    { type: "session_meta", payload: { id: "cx-1", cwd: "/repo", source: "cli", ...meta } },
    { type: "turn_context", payload: { model: "gpt-5.4", cwd: "/repo" } },
    ...rows,
  ],
};

const FILE = FILE_LINES.join("\n");
const NUMBERED = FILE_LINES.map((line, n) => `${n + 1}\t${line}`).join("\n");

/** The same work by each agent: it reads one file twice, and answers. */
export const READS_TWICE = {
  pi: (cwd = "/repo") =>
    pi.log(
      [
        pi.user("Look at a.ts"),
        ...["1", "2"].flatMap((id) => [
          pi.assistant([pi.call(id, "read", { path: "a.ts" })]),
          pi.result(id, FILE),
        ]),
        pi.assistant([{ type: "text", text: "Done" }]),
      ],
      pi.header(cwd),
    ),
  "Claude Code": (cwd = "/repo") =>
    claude.log(
      [
        claude.user("Look at a.ts"),
        ...["1", "2"].flatMap((id) => [
          claude.block(`msg_${id}`, claude.call(id, "Read", { file_path: `${cwd}/a.ts` })),
          claude.result(id, NUMBERED),
        ]),
        claude.block("msg_3", { type: "text", text: "Done" }),
      ],
      { cwd },
    ),
  Codex: (cwd = "/repo") =>
    codex.log(
      [
        codex.message("user", "Look at a.ts"),
        ...[1, 2].flatMap((n) => [
          codex.call(`${n}`, "cat a.ts"),
          codex.usage(n),
          codex.result(`${n}`, FILE),
        ]),
        codex.message("assistant", "Done"),
        codex.usage(3),
      ],
      { cwd },
    ),
};
