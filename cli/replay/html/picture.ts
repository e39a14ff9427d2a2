import { count, dollars } from "../../../kernel/index.ts";
import type { Step } from "../replayer.ts";
import type { SessionSummary } from "../report.ts";
import { change, saving, shareOfPrompts } from "../wording.ts";
import { drawChart, HEIGHT, legendOf, WIDTH } from "./chart.ts";
import { html, Markup } from "./markup.ts";
import { chartsOf } from "./session-charts.ts";
import { PICTURE_STYLE } from "./style.ts";

const MARGIN = 24;
const CHARTS_TOP = 122;
const SIZE = { width: 2 * WIDTH + 3 * MARGIN, height: CHARTS_TOP + HEIGHT + 52 };
const FIGURES_AT = [MARGIN, 370, WIDTH + 2 * MARGIN];
const LEGEND_STEP = 172;

/** One session as an SVG file, on a background of its own. It holds figures, and nothing that was said. */
export function renderPicture(session: SessionSummary, steps: readonly Step[]): string {
  const charts = chartsOf(steps);
  const figures = [
    [`Input bill, ${saving(session, "dollars")} saved`, change(session, "dollars", dollars)],
    ["Compactions", change(session, "compactions")],
    ["Prompts still in view at the end", change(session, "promptsKept", shareOfPrompts(session))],
  ];
  const prices = Object.keys(session.prices).join(" and ");
  const caption = `${count(session.requests, "request")}, replayed at ${prices} prices`;

  const headline = figures.map(
    ([name, value], index) =>
      html`<text x="${FIGURES_AT[index]}" y="36">${name}</text>
        <text class="value" x="${FIGURES_AT[index]}" y="66">${value}</text>`,
  );
  const plots = charts.map(
    (chart, index) =>
      html`<g transform="translate(${MARGIN + index * (WIDTH + MARGIN)} ${CHARTS_TOP})">
        <text class="caption" y="-10">${chart.title}</text>
        ${drawChart(chart)}
      </g>`,
  );
  const legend = legendOf(charts[0]!).map(
    ({ sign, meaning }, index) =>
      html`<g transform="translate(${MARGIN + 9 + index * LEGEND_STEP} ${SIZE.height - 26})">
        ${sign}
        <text x="16" y="4">${meaning}</text>
      </g>`,
  );
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${SIZE.width} ${SIZE.height}" role="img">
    <title>A session without and with pruning: ${caption}</title>
    ${new Markup(`<style>${PICTURE_STYLE}</style>`)}
    <rect class="card" x="0.5" y="0.5" width="${SIZE.width - 1}" height="${SIZE.height - 1}" rx="10" />
    <text x="${SIZE.width - MARGIN}" y="36" text-anchor="end">${caption}</text>
    ${headline} ${plots} ${legend}
  </svg>`.source;
}
