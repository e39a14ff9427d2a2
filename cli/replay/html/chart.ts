import { html, type Markup } from "./markup.ts";

export interface Chart {
  readonly title: string;
  /** One value per request. */
  readonly without: readonly number[];
  readonly with: readonly number[];
  readonly marks: readonly Mark[];
  format(this: void, value: number): string;
}

export interface Mark {
  readonly kind: "prune" | "cold";
  /** Counted from 0. */
  readonly request: number;
  readonly note: string;
}

const WIDTH = 500;
const HEIGHT = 260;
const PLOT = { left: 54, right: WIDTH - 14, top: 10, bottom: HEIGHT - 38 };
const TICKS = 5;

/** Two lines over the requests of a session, with the area between them shaded. */
export function renderChart(chart: Chart): Markup {
  const { title, without, format } = chart;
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
  const marks = chart.marks.map(({ kind, request, note }) => {
    const tip = html`<title>Request ${request + 1}: ${note}</title>`;
    return kind === "prune"
      ? html`<circle class="prune" cx="${x(request)}" cy="${y(chart.with[request]!)}" r="3">${tip}</circle>`
      : html`<path class="cold" d="M${x(request)} ${PLOT.top}V${PLOT.bottom}">${tip}</path>`;
  });
  const [before, after] = [points(without), points(chart.with)];
  return html`<figure>
    <figcaption>${title}</figcaption>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}, with and without pruning">
      ${valueTicks}
      <g text-anchor="middle">
        ${requestTicks}
        <text x="${(PLOT.left + PLOT.right) / 2}" y="${HEIGHT - 4}">request</text>
      </g>
      <polygon class="between" points="${[...before, ...after.toReversed()].join(" ")}" />
      <polyline class="without" points="${before.join(" ")}" />
      <polyline class="with" points="${after.join(" ")}" />
      ${marks}
    </svg>
  </figure>`;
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
