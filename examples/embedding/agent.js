// @ts-check
// Hosts the kernel in an agent that is not OpenCode. Run it with: node examples/embedding/agent.js
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BUILT_IN_STRATEGIES, ConfigSource, createKernel } from "dcp-kernel/kernel";

const dataDirectory = mkdtempSync(join(tmpdir(), "my-agent-"));
const kernel = createKernel({
  directory: process.cwd(),
  dataDirectory,
  config: ConfigSource.of({
    // Reminders would ask the model for `discard` and `extract`, which this agent does not offer.
    tools: { settings: { nudgeEnabled: false } },
    workers: { deadlineMs: 30_000 },
  }),
  strategies: BUILT_IN_STRATEGIES,
  host: {
    // Says what a call did, in terms that strategies know. This agent's only tool runs a command.
    describe: ({ input, status, exitCode = 0 }) => ({
      kind: "command",
      label: String(input.command),
      command: String(input.command),
      failed: status === "error" || exitCode !== 0,
      reads: [],
      changes: [],
      paths: [],
      textArguments: [],
      written: [],
      quotes: [],
    }),
    notify: (notice) => notice.kind === "problem" && console.error(notice.message),
  },
});

/** @type {import("dcp-kernel/kernel").Message[]} */
const messages = [];

/**
 * Adds a message to the history, and returns the tool results as the next request must carry them.
 * @param {Pick<import("dcp-kernel/kernel").Message, "role" | "texts" | "calls">} message
 */
async function send(message) {
  messages.push({ id: `m${messages.length}`, time: Date.now(), reasoning: [], attachments: 0, ...message });
  const model = { providerId: "anthropic", modelId: "claude-sonnet-4-5" };
  const { rewrites } = await kernel.prepare({ sessionId: "demo", model, messages });
  return messages.flatMap(({ calls }) => calls.map((call) => rewrites.get(call)?.result ?? call.result));
}

const result = Array.from({ length: 200 }, (_, n) => `order ${n} is waiting for payment`).join("\n");
/** @returns {import("dcp-kernel/kernel").Call} */
const listOrders = () => ({
  providerId: "call",
  tool: "run",
  input: { command: "orders --open" },
  result,
  status: "completed",
  attachments: [],
});

await send({ role: "user", texts: ["Which orders are open?"], calls: [] });
await send({ role: "assistant", texts: [], calls: [listOrders()] });
const [, repeat] = await send({ role: "assistant", texts: [], calls: [listOrders()] });
console.log(`The repeated result goes out as:\n${repeat}`);

// What the agent's `recall` tool answers when the model wants a part of it back.
const { text } = await kernel.recall.read("demo", { id: "2", lines: "8" }, { lines: 2000, bytes: 50_000 });
console.log(`Recalled: ${text}`);

await kernel.dispose();
rmSync(dataDirectory, { recursive: true });
