import { importCompiled } from "../support/compiled.js";
import { table } from "../support/markdown.js";
import { timed } from "../support/timing.js";
import { megabytesOf, recordedSessions, syntheticSession, textsOf } from "../support/workload.js";

export const title = "Tokenizer";

const RECORDED_SESSIONS = 12;

export function report(bench) {
  const { runtimes, options } = bench;
  const results = runtimes.map((runtime) =>
    bench.probe(import.meta.url, runtime, { folder: options.exports }),
  );
  const rows = results[0].map(({ name, megabytes }, index) => [
    name,
    megabytes,
    ...results.map((speeds) => (1000 * megabytes) / speeds[index].time),
  ]);
  return [
    "One thread, and each text once. Synthetic sessions have a small vocabulary, which flatters the tokenizer.",
    table(["Text", "MB", ...runtimes.map(({ name }) => `${name}, MB/s`)], rows),
  ];
}

export async function probe({ folder }) {
  const { countTokens } = await importCompiled("kernel/workers/thread/tokenizer");
  const { Random } = await importCompiled("cli/sample/random");
  const random = new Random(1);
  const junk = Buffer.from(Array.from({ length: 300_000 }, () => random.between(0, 255)));
  const lastTexts = ({ requests }) => textsOf(requests.at(-1));
  const inputs = {
    "Synthetic session": lastTexts(syntheticSession({ calls: 1000 }, 1)),
    ...(folder && { Exports: (await recordedSessions(folder, RECORDED_SESSIONS)).flatMap(lastTexts) }),
    "Base64 on one line": [junk.toString("base64")],
    "Binary junk": [junk.toString()],
    "One repeated character": ["a".repeat(1_000_000)],
  };
  const results = [];
  for (const [name, texts] of Object.entries(inputs)) {
    const { time } = await timed(() => texts.forEach(countTokens));
    results.push({ name, megabytes: megabytesOf(texts), time });
  }
  return results;
}
