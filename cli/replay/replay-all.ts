import { count, messageOf, type Config } from "../../kernel/index.ts";
import { NoSessionError, type Session, type Source } from "./input/source.ts";
import type { Progress } from "./progress.ts";
import { requestCountOf, type Replayer } from "./replayer.ts";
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
  for (const [index, { name: source, load, mayBeOther }] of sources.entries()) {
    const position = `Session ${index + 1} of ${sources.length}`;
    try {
      progress.show(`${position}: reading ${source}`);
      const session = await load((read) => progress.show(`${position}: read ${Math.round(read / 1e6)} MB`));
      const { agent, id, title, damagedLines } = session;
      const requests = requestCountOf(session);
      const reason = reasonToSkip(session, requests, settings, outcome.replayed);
      if (damagedLines) progress.say(`${source}: left out ${count(damagedLines, "damaged line")}`);
      if (reason) {
        outcome.skipped.push({ source, message: reason });
        continue;
      }
      const onStep = (done: number): void => progress.show(`${position}, request ${done} of ${requests}`);
      outcome.replayed.push({ source, agent, id, title, ...(await replayer.replay(session, onStep)) });
    } catch (error) {
      const isOther = mayBeOther && error instanceof NoSessionError;
      outcome[isOther ? "skipped" : "errors"].push({ source, message: messageOf(error) });
    }
  }
  progress.clear();
  return outcome;
}

function reasonToSkip(
  { id, isSubAgent }: Session,
  requests: number,
  settings: Config,
  earlier: readonly ReplayedSession[],
): string | undefined {
  if (requests === 0) return "it holds no request to a model";
  if (isSubAgent && !settings.experimental.allowSubAgents) {
    return "a subagent's session is pruned only with experimental.allowSubAgents";
  }
  const twin = earlier.find((other) => other.id === id && other.steps.length === requests);
  return twin && `it is the same session as ${twin.source}`;
}
