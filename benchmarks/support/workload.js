/** Sessions as `{ id, requests }`, where a request is the neutral `{ messages, answer }`. */
import { importCompiled } from "./compiled.js";

const { readExport } = await importCompiled("host-opencode/index");
const { sampleSession } = await importCompiled("cli/sample/session");

const DAY_MS = 86_400_000;

/** Makes a call, with the reasoning around it, about 1 KB. The sample's own size is closer to real use. */
export const SMALL_RESULTS = { functionsPerFile: 1 };

/** `last` keeps only so many requests, as each holds a list of the whole history. */
export function syntheticSession(options, last = Infinity) {
  return toWorkload(readExport(sampleSession(options)), last);
}

/** The first request comes after the cache has expired, so it prunes the backlog and the later ones need not. */
export function resumedNextDay(session) {
  const { messages, answer } = session.requests.at(-1);
  for (const message of [...messages.slice(session.requests[0].messages.length), answer])
    message.time += DAY_MS;
  return session;
}

/** Up to `count` of the folder's exports, evenly spaced by name. */
export async function recordedSessions(folder, count) {
  const { sourcesAt } = await importCompiled("cli/replay/input/files");
  const sources = await sourcesAt(folder);
  const spacing = Math.ceil(sources.length / count);
  const sessions = [];
  for (const { name, load } of sources.filter((_, index) => index % spacing === 0)) {
    const recorded = await load().catch((error) => Promise.reject(new Error(`${name}: ${error.message}`)));
    const workload = toWorkload(recorded, Infinity);
    if (workload.requests.length > 0) sessions.push(workload);
  }
  return sessions;
}

/** A request holds the history from the latest recorded compaction on. */
function toWorkload({ id, messages }, last) {
  const spans = [];
  let start = 0;
  for (const [index, { role, isSummary }] of messages.entries()) {
    if (isSummary) start = index;
    else if (role === "assistant" && index > 0) spans.push([start, index]);
  }
  const toRequest = ([from, to]) => ({ messages: messages.slice(from, to), answer: messages[to] });
  return { id, requests: spans.slice(-last).map(toRequest) };
}

export function textsOf({ messages }) {
  return messages.flatMap(({ texts, reasoning, calls }) => [
    ...texts,
    ...reasoning,
    ...calls.flatMap(({ input, result }) => [JSON.stringify(input), result]),
  ]);
}

export const megabytesOf = (texts) => texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 1e6;
