import type { Side } from "../replayer.ts";
import { html, type Content, type Markup } from "./markup.ts";

/** Each side has one value per request. */
export interface Chart extends Record<Side, readonly number[]> {
  readonly title: string;
  readonly marks: readonly Mark[];
  format(this: void, value: number): string;
}

export interface Mark {
  readonly kind: "prune" | "fold" | "compaction" | "cold";
  /** Counted from 0. */
  readonly request: number;
  /** The line that it sits on. */
  readonly side: Side;
  readonly note: string;
}

export const WIDTH = 500;
export const HEIGHT = 260;
const PLOT = { left: 54, right: WIDTH - 14, top: 10, bottom: HEIGHT - 38 };
const TICKS = 5;

type Sign = Side | Mark["kind"];

const MEANINGS: Readonly<Record<Sign, string>> = {
  without: "Without pruning",
  with: "With pruning",
  prune: "Old results pruned",
  fold: "Old steps folded",
  compaction: "The host compacts",
  cold: "Cache lost",
};

/** Two lines over the requests of a session, with what pruning saves shaded. For an `<svg>` of its size. */
export function drawChart(chart: Chart): Markup {
  const { without, format } = chart;
  const highest = [...without, ...chart.with].reduce((a, b) => Math.max(a, b), 0) || 1;
  const valueStep = roundStep(highest);
  const ceiling = Math.ceil(highest / valueStep) * valueStep;
  const x = (request: number): number => between(PLOT.left, PLOT.right, request / (without.length - 1 || 1));
  const y = (value: number): number => between(PLOT.bottom, PLOT.top, value / ceiling);
  const points = (values: readonly number[]): string[] => values.map((value, at) => `${x(at)},${y(value)}`);

  const valueTicks = multiples(valueStep, ceiling).map(
    (value) =>
      html`<line class="grid" x1="${PLOT.left}" x2="${PLOT.right}" y1="${y(value)}" y2="${y(value)}" />
        <text x="${PLOT.left - 8}" y="${y(value) + 4}" text-anchor="end">${format(value)}</text>`,
  );
  const requestTicks = multiples(Math.max(1, roundStep(without.length)), without.length)
    .slice(1)
    .map((number) => html`<text x="${x(number - 1)}" y="${PLOT.bottom + 17}">${number}</text>`);
  const marks = chart.marks.map(({ kind, request, side, note }) => {
    const tip = html`<title>Request ${request + 1}: ${note}</title>`;
    if (kind === "cold")
      return html`<path class="cold" d="M${x(request)} ${PLOT.top}V${PLOT.bottom}">${tip}</path>`;
    // A compaction is drawn at the size that set it off.
    const at = kind === "compaction" ? Math.max(0, request - 1) : request;
    return drawSign(kind, x(at), y(chart[side][at]!), tip);
  });
  const [before, after] = [points(without), points(chart.with)];
  const lower = points(chart.with.map((value, at) => Math.min(value, without[at]!)));
  return html`${valueTicks}
    <g text-anchor="middle">
      ${requestTicks}
      <text x="${(PLOT.left + PLOT.right) / 2}" y="${HEIGHT - 4}">request</text>
    </g>
    <polygon class="between" points="${[...before, ...lower.toReversed()].join(" ")}" />
    <polyline class="without" points="${before.join(" ")}" />
    <polyline class="with" points="${after.join(" ")}" />
    ${marks}`;
}

/** The signs that the chart uses, each drawn around the origin. */
export function legendOf({ marks }: Chart): { sign: Markup; meaning: string }[] {
  const used = new Set<Sign>(["without", "with", ...marks.map(({ kind }) => kind)]);
  return (Object.keys(MEANINGS) as Sign[])
    .filter((kind) => used.has(kind))
    .map((kind) => ({ sign: drawSign(kind, 0, 0), meaning: MEANINGS[kind] }));
}

function drawSign(kind: Sign, x: number, y: number, tip?: Content): Markup {
  if (kind === "prune") return html`<circle class="prune" cx="${x}" cy="${y}" r="3">${tip}</circle>`;
  const outline = {
    without: "m-9 0h18",
    with: "m-9 0h18",
    fold: "m0-5 5 5-5 5-5-5z",
    compaction: "m-5-4h10l-5 9z",
    cold: "m0-8v16",
  }[kind];
  return html`<path class="${kind}" d="M${x} ${y}${outline}">${tip}</path>`;
}

function between(from: number, to: number, share: number): number {
  return Math.round(10 * (from + (to - from) * share)) / 10;
}

/** 1, 2 or 5 times a power of ten, so that at most `TICKS` steps reach `highest`. */
function roundStep(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(highest / TICKS));
  return power * ([1, 2, 5].find((factor) => factor * power * TICKS >= highest) ?? 10);
}

function multiples(step: number, limit: number): number[] {
  const count = Math.floor(Number((limit / step).toFixed(6)));
  return Array.from({ length: count + 1 }, (_, index) => index * step);
}
