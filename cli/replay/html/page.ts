import { count, dollars } from "../../../kernel/index.ts";
import type { Step } from "../replayer.ts";
import type { Report, SessionSummary, Summary } from "../report.ts";
import {
  activity,
  blindEditSentence,
  CAVEAT,
  change,
  comparisonTable,
  lengthTable,
  missingPluginSentences,
  percent,
  priceSentences,
  saving,
  sessionTable,
  shareOfPrompts,
  strategyTable,
  titleOf,
} from "../wording.ts";
import { renderChanges } from "./changes.ts";
import { drawChart, HEIGHT, legendOf, WIDTH } from "./chart.ts";
import { html, Markup } from "./markup.ts";
import { chartsOf } from "./session-charts.ts";
import { PAGE_STYLE } from "./style.ts";
import { renderTable } from "./table.ts";

/** One page without scripts or outside files. `replayed` has an entry for each session of the report. */
export function renderPage(report: Report, replayed: readonly { steps: readonly Step[] }[]): string {
  const { total, sessions, skipped, errors } = report;
  const only = sessions.length === 1 ? sessions[0] : undefined;
  const subject = only ? titleOf(only) : count(sessions.length, "session");
  const body = only
    ? html`<section>${sessionDetails(only, replayed[0]!.steps, true)}</section>`
    : html`<section>
          <h2>All sessions</h2>
          ${summaryTables(total)} ${renderTable(lengthTable(report))} ${sessionIndex(sessions)}
        </section>
        ${sessions.map((session, index) => sessionSection(session, replayed[index]!.steps, index))}`;
  const remarks = [...errors, ...skipped].map(
    ({ source, message }) => `Not replayed: ${source}: ${message}.`,
  );

  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>${subject} · dcp-kernel replay</title>
        ${new Markup(`<style>${PAGE_STYLE}</style>`)}
      </head>
      <body>
        <header>
          <p>dcp-kernel replay</p>
          <h1>${subject}</h1>
          <p>${activity(total)}. ${CAVEAT} ${missingPluginSentences(sessions)}</p>
        </header>
        <main>${headline(report)} ${body}</main>
        <footer>${[...priceSentences(total), ...remarks].map((line) => html`<p>${line}</p>`)}</footer>
      </body>
    </html>`.source;
}

function headline({ total, spread }: Report): Markup {
  const card = (name: string, value: string, detail: string, gain = 0): Markup =>
    html`<div>
      <dt>${name}</dt>
      <dd class="value ${gain > 0 && "gain"} ${gain < 0 && "loss"}">${value}</dd>
      <dd>${detail}</dd>
    </div>`;
  const avoided = total.without.compactions - total.with.compactions;
  const share = shareOfPrompts(total);
  const { promptsKept } = total.with;
  return html`<dl class="cards">
    ${card("Input bill saved", saving(total, "dollars"), change(total, "dollars", dollars), spread?.total)}
    ${spread && spread.sessions > 1 && card("Median session", percent(spread.median), `the worst: ${percent(spread.worst)}`, spread.median)}
    ${card("Compactions avoided", `${avoided}`, change(total, "compactions"), avoided)}
    ${card("Prompts still in view", share(promptsKept), change(total, "promptsKept", share), promptsKept - total.without.promptsKept)}
    ${card("Blind edits", `${total.blindEdits} of ${total.edits}`, "quoted pruned text")}
  </dl>`;
}

function sessionIndex(sessions: readonly SessionSummary[]): Markup {
  const { header, rows } = sessionTable(sessions);
  const linked = rows.map(([name, ...figures], index) => [
    html`<a href="#session-${index + 1}">${name}</a>`,
    ...figures,
  ]);
  return renderTable({ header, rows: linked });
}

function sessionSection(session: SessionSummary, steps: readonly Step[], index: number): Markup {
  return html`<section id="session-${index + 1}">
    <h2>${titleOf(session)}</h2>
    <p>${session.agent}, ${session.source}: ${activity(session)}. ${blindEditSentence(session)}</p>
    ${sessionDetails(session, steps, false)}
  </section>`;
}

function sessionDetails(session: SessionSummary, steps: readonly Step[], isOnly: boolean): Markup {
  return html`${renderCharts(steps)} ${summaryTables(session)} ${renderChanges(steps, isOnly)}`;
}

function renderCharts(steps: readonly Step[]): Markup {
  const charts = chartsOf(steps);
  const figures = charts.map(
    (chart) =>
      html`<figure>
        <figcaption>${chart.title}</figcaption>
        <svg
          viewBox="0 0 ${WIDTH} ${HEIGHT}"
          role="img"
          aria-label="${chart.title}, with and without pruning"
        >
          ${drawChart(chart)}
        </svg>
      </figure>`,
  );
  const legend = legendOf(charts[0]!).map(
    ({ sign, meaning }) => html`<li><svg viewBox="-9 -9 18 18">${sign}</svg>${meaning}</li>`,
  );
  return html`<div class="pair">${figures}</div>
    <ul class="legend">
      ${legend}
    </ul>`;
}

function summaryTables(summary: Summary): Markup {
  const tables = [comparisonTable(summary), strategyTable(summary)];
  return html`<div class="pair">${tables.map((table) => renderTable(table))}</div>`;
}
