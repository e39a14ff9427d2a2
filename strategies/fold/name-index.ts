/**
 * The identifiers and file names of folded calls, each once, with the latest call that has it. The model gets
 * their exact spelling and knows what to recall, for a fraction of what an outline per call would cost.
 */
import type { DigestSection, HistoryStep, ToolCall } from "../../kernel/strategy-api.ts";
import { addTo } from "../support/groups.ts";
import { latest, memoize } from "../support/memoize.ts";
import { stringsIn } from "../support/sources.ts";

const WORD = /(?<![\w-])[\w-]{1,60}\.[a-z]{1,4}\b(?![.(])|(?<!\w)[A-Za-z_]\w+/g;
/** What sets a name apart from prose. With many digits it is a hash or a date. */
const NAME = /^(?=.{8,50}$)(?!(?:\D*\d){3}).*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]|\.[a-z]+$)/;
/** What the agent has typed itself matters more to it than what it was only shown. */
const WEIGHT = { typed: 3, written: 1.5, read: 1, printed: 0.7 };
/** A mention counts half after this many steps. */
const HALF_LIFE = 40;
const LEAST_SCORE = 0.3;
/** Of a longer text, such as minified code, only the start is searched. */
const SEARCHED_CHARACTERS = 100_000;

interface Name {
  readonly name: string;
  call: ToolCall;
  score: number;
}

const rankingOf = latest<HistoryStep, Name[]>();
const indexOf = latest<HistoryStep, DigestSection[]>();

/** Leaves out the names that the `others` show. */
export function nameIndex(
  run: readonly HistoryStep[],
  others: readonly DigestSection[],
  characters: number,
): DigestSection[] {
  const ranking = rankingOf(run[0]!, [run.at(-1), run.length], () => rank(run));
  // In steps, since the limit moves a little with every request.
  const budget = 500 * Math.floor(characters / 500);
  return indexOf(run[0]!, [ranking, budget, ...others], () => {
    const shown = new Set(others.flatMap((section) => namesInSection(section)));
    const byCall = new Map<ToolCall, string[]>();
    let room = budget;
    for (const { name, call } of ranking) {
      if (shown.has(name)) continue;
      if ((room -= name.length + 1) < 0) break;
      addTo(byCall, call, name);
    }
    const lines = [...byCall]
      .sort(([a], [b]) => a.handle - b.handle)
      .map(([{ handle }, names]) => `#${handle} ${names.join(" ")}`);
    return lines.length > 0
      ? [{ title: "Names that the calls held then, by the latest call with each", text: lines.join("\n") }]
      : [];
  });
}

/** By worth for their length, the best first. */
function rank(run: readonly HistoryStep[]): Name[] {
  const names = new Map<string, Name>();
  const newest = run.at(-1)!.age;
  for (const { calls, age } of run) {
    const recency = HALF_LIFE / (HALF_LIFE + age - newest);
    for (const call of calls) {
      for (const [name, weight] of weightsIn(call)) {
        const known = names.get(name) ?? names.getOrInsert(name, { name, call, score: 0 });
        known.call = call;
        known.score += (weight * recency * 20) / (name.length + 6);
      }
    }
  }
  return [...names.values()].filter(({ score }) => score >= LEAST_SCORE).sort((a, b) => b.score - a.score);
}

const weightsIn = memoize(({ text, input, facts }: ToolCall): [string, number][] => {
  const shown = countNames(text);
  // One name among hundreds drew less attention than one among few.
  const each = (facts.reads.length > 0 ? WEIGHT.read : WEIGHT.printed) * (30 / (30 + shown.size)) ** 0.3;
  const weights = new Map([...shown].map(([name, count]) => [name, each * Math.sqrt(Math.min(count, 6))]));
  const own = facts.written.length > 0 ? WEIGHT.written : WEIGHT.typed;
  for (const [name] of countNames(stringsIn(input).join("\n")))
    weights.set(name, (weights.get(name) ?? 0) + own);
  return [...weights];
});

const namesInSection = memoize(({ text }: DigestSection): string[] => [...countNames(text).keys()]);

function countNames(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of text.slice(0, SEARCHED_CHARACTERS).match(WORD) ?? []) {
    if (word.length >= 8 && NAME.test(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}
