import type { RecordedSession } from "../../host-opencode/index.ts";
import { messageOf, type Config } from "../../kernel/index.ts";
import type { Source } from "./input/source.ts";
import type { Progress } from "./progress.ts";
import type { Replayer, Step } from "./replayer.ts";
import type { Remark, ReplayedSession } from "./report.ts";

export interface Outcome {
  readonly replayed: ReplayedSession[];
  readonly skipped: Remark[];
  readonly errors: Remark[];
}

/** Never rejects: a source that fails is in `errors`, and the others still run. */
export async function replayAll(
  sources: readonly Source[],
  replayer: Replayer,
  settings: Config,
  progress: Progress,
): Promise<Outcome> {
  const outcome: Outcome = { replayed: [], skipped: [], errors: [] };
  for (const [index, source] of sources.entries()) {
    const position = `Session ${index + 1} of ${sources.length}`;
    try {
      progress.show(`${position}: reading ${source.name}`);
      const session = await source.load();
      const reason = reasonToSkip(session, settings, outcome.replayed);
      if (reason) {
        outcome.skipped.push({ source: source.name, message: reason });
        continue;
      }
      const steps: Step[] = [];
      for await (const step of replayer.replay(session)) {
        progress.show(`${position}, request ${steps.push(step)} of ${session.requestCount}`);
      }
      outcome.replayed.push({ source: source.name, id: session.id, title: session.title, steps });
    } catch (error) {
      outcome.errors.push({ source: source.name, message: messageOf(error) });
    }
  }
  progress.clear();
  return outcome;
}

function reasonToSkip(
  { id, isSubAgent, requestCount }: RecordedSession,
  settings: Config,
  earlier: readonly ReplayedSession[],
): string | undefined {
  if (requestCount === 0) return "it holds no request to a model";
  if (isSubAgent && !settings.experimental.allowSubAgents) {
    return "a subagent's session is pruned only with experimental.allowSubAgents";
  }
  const twin = earlier.find((other) => other.id === id && other.steps.length === requestCount);
  return twin && `it is the same session as ${twin.source}`;
}
