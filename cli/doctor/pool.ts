import { createAgentKernel } from "../../host-shared/index.ts";
import { ConfigSource, type Call, type Conversation, type Message } from "../../kernel/index.ts";
import { failure, ok, type Finding } from "./finding.ts";

/** Sends a request with a repeated call through the workers, with default settings, and expects it to shrink. */
export async function checkPool(directory: string, dataDirectory: string): Promise<Finding> {
  const problems: string[] = [];
  const kernel = createAgentKernel(
    { directory, dataDirectory, config: ConfigSource.of({}) },
    { notify: (notice) => void (notice.kind === "problem" && problems.push(notice.message)) },
  );
  const start = performance.now();
  const { rewrites } = await kernel.prepare(repeatedCall());
  const milliseconds = Math.round(performance.now() - start);
  await kernel.dispose();

  const isPruned = [...rewrites].some(([call, { result }]) => result.length < call.result.length / 2);
  if (isPruned && problems.length === 0)
    return ok(`a worker started and pruned a test request in ${milliseconds} ms`);
  return failure(
    `a test request was not pruned properly: ${problems[0] ?? "no cause was given"}`,
    "Run this again when the machine is idle. If it still fails, reinstall dcp-kernel.",
  );
}

function repeatedCall(): Conversation {
  const result = Array.from({ length: 200 }, (_, line) => `test ${line} passed`).join("\n");
  const call = (): Call => ({
    providerId: "call",
    tool: "bash",
    input: { command: "npm test" },
    result,
    status: "completed",
    attachments: [],
  });
  const steps = [[], [call()], [call()]];
  const messages = steps.map((calls, index): Message => ({
    id: String(index),
    role: index === 0 ? "user" : "assistant",
    time: Date.now(),
    texts: ["Run the tests."],
    reasoning: [],
    attachments: 0,
    calls,
  }));
  return { sessionId: "doctor", model: { providerId: "doctor", modelId: "doctor" }, messages };
}
