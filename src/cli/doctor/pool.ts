import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe } from "../../host-opencode/index.ts";
import {
  ConfigSource,
  createKernel,
  type Call,
  type Conversation,
  type Kernel,
  type Message,
} from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { failure, ok, type Finding } from "./finding.ts";

/** Lends out a real kernel whose ledgers, statistics and log are thrown away afterwards. */
export async function withScratchKernel<Result>(
  directory: string,
  config: ConfigSource,
  job: (kernel: Kernel, problems: readonly string[]) => Promise<Result>,
): Promise<Result> {
  const dataDirectory = await mkdtemp(join(tmpdir(), "dcp-doctor-"));
  const problems: string[] = [];
  const kernel = createKernel({
    directory,
    dataDirectory,
    config,
    strategies: BUILT_IN_STRATEGIES,
    host: {
      describe: (call) => describe(call, directory),
      notify: (notice) => void (notice.kind === "problem" && problems.push(notice.message)),
    },
  });
  try {
    return await job(kernel, problems);
  } finally {
    await kernel.dispose();
    await rm(dataDirectory, { recursive: true, force: true });
  }
}

/** Sends a request with a repeated call through the workers, with default settings, and expects it to shrink. */
export function checkPool(directory: string): Promise<Finding> {
  return withScratchKernel(directory, ConfigSource.of({}), async (kernel, problems) => {
    const start = performance.now();
    const conversation = repeatedCall();
    const { rewrites } = await kernel.prepare(conversation);
    const milliseconds = Math.round(performance.now() - start);
    const isPruned = [...rewrites].some(([call, { result }]) => result.length < call.result.length / 2);
    if (isPruned && problems.length === 0)
      return ok(`a worker started and pruned a test request in ${milliseconds} ms`);
    return failure(
      `a test request was not pruned properly: ${problems[0] ?? "no cause was given"}`,
      "Run this again when the machine is idle. If it still fails, reinstall dcp-kernel.",
    );
  });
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
