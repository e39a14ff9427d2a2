import { setFlagsFromString } from "node:v8";
import { count, messageOf, sum, type Config } from "../../kernel/index.ts";
import { NoSessionError, type Session, type Source } from "./input/source.ts";
import type { Progress } from "./progress.ts";
import { requestCountOf } from "./replayer.ts";
import type { Remark, ReplayedSession } from "./report.ts";
import { textsIn } from "./simulation/request.ts";
import type { Threads } from "./threads.ts";

export interface Outcome {
  readonly replayed: ReplayedSession[];
  readonly skipped: Remark[];
  readonly errors: Remark[];
}

/** In the sessions that run at a time. A longer one runs alone and is not copied, which bounds the memory. */
const MAX_CHARACTERS = 20_000_000;

interface Started {
  readonly source: string;
  readonly id: string;
  readonly requests: number;
}

/** Never rejects: a source that fails is in `errors`, and the others still run. Results keep the sources' order. */
export async function replayAll(
  sources: readonly Source[],
  threads: Threads,
  settings: Config,
  progress: Progress,
): Promise<Outcome> {
  const replayed: ReplayedSession[] = [];
  const remarks = { skipped: [] as Remark[], errors: [] as Remark[] };
  const started: Started[] = [];
  const running = new Map<Promise<void>, number>();
  const isFull = (more: number): boolean =>
    running.size > 0 && more + sum(running.values(), (size) => size) > MAX_CHARACTERS;

  for (const [index, { name: source, load, mayBeOther }] of sources.entries()) {
    const position = `Session ${index + 1} of ${sources.length}`;
    const fail = (error: unknown): void => {
      const isOther = mayBeOther && error instanceof NoSessionError;
      remarks[isOther ? "skipped" : "errors"][index] = { source, message: messageOf(error) };
    };
    while (isFull(0)) await Promise.race(running.keys());
    progress.show(`${position}: reading ${source}`);
    const onRead = (read: number): void => {
      progress.show(`${position}: read ${Math.round(read / 1e6)} MB`);
      if (read > MAX_CHARACTERS && !collectsSooner) collectSooner();
    };
    const session = await load(onRead).catch(fail);
    if (!session) continue;

    const { agent, id, title, damagedLines } = session;
    const requests = requestCountOf(session);
    const reason = reasonToSkip(session, requests, settings, started);
    if (damagedLines) progress.say(`${source}: left out ${count(damagedLines, "damaged line")}`);
    if (reason) {
      remarks.skipped[index] = { source, message: reason };
      continue;
    }
    const size = sum(session.messages, (message) => sum(textsIn(message), ({ length }) => length));
    while (isFull(size) || running.size === threads.count) await Promise.race(running.keys());
    started.push({ source, id, requests });
    const replay: Promise<void> = threads
      .replay(session, (done) => progress.show(`${position}, request ${done} of ${requests}`))
      .then((result) => void (replayed[index] = { source, agent, id, title, ...result }), fail)
      .finally(() => running.delete(replay));
    running.set(replay, size);
  }
  await Promise.all(running.keys());
  progress.clear();
  return { replayed: replayed.flat(), skipped: remarks.skipped.flat(), errors: remarks.errors.flat() };
}

let collectsSooner = false;

/** V8 would let the garbage grow to several times a long session before it collects. */
function collectSooner(): void {
  collectsSooner = true;
  if (!process.versions.bun) setFlagsFromString("--heap-growing-percent=20");
}

function reasonToSkip(
  { id, isSubAgent }: Session,
  requests: number,
  settings: Config,
  earlier: readonly Started[],
): string | undefined {
  if (requests === 0) return "it holds no request to a model";
  if (isSubAgent && !settings.experimental.allowSubAgents) {
    return "a subagent's session is pruned only with experimental.allowSubAgents";
  }
  const twin = earlier.find((other) => other.id === id && other.requests === requests);
  return twin && `it is the same session as ${twin.source}`;
}
