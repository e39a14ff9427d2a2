import { count, dollars, tokenCount } from "../../../kernel/index.ts";
import type { Step } from "../replayer.ts";
import type { Figures, Report, SessionSummary, Summary } from "../report.ts";
import {
  blindEditSentence,
  CAVEAT,
  comparisonTable,
  priceSentences,
  saving,
  sessionTable,
  strategyTable,
  titleOf,
} from "../wording.ts";
import { html, Markup } from "./markup.ts";
import { renderChanges, renderCharts } from "./session.ts";
import { STYLE } from "./style.ts";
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
          ${summaryTables(total)} ${sessionIndex(sessions)}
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
        ${new Markup(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <header>
          <p>dcp-kernel replay</p>
          <h1>${subject}</h1>
          <p>${count(total.requests, "request")}, ${count(total.prunes, "prune")}. ${CAVEAT}</p>
        </header>
        <main>${headline(total)} ${body}</main>
        <footer>${[...priceSentences(total), ...remarks].map((line) => html`<p>${line}</p>`)}</footer>
      </body>
    </html>`.source;
}

function headline(total: Summary): Markup {
  const card = (name: string, value: string, detail: string, className = ""): Markup =>
    html`<div>
      <dt>${name}</dt>
      <dd class="value ${className}">${value}</dd>
      <dd>${detail}</dd>
    </div>`;
  const saved = (name: string, figure: keyof Figures, format: typeof tokenCount): Markup => {
    const [before, after] = [total.without[figure], total.with[figure]];
    const detail = `${format(before)} → ${format(after)}`;
    return card(name, saving(total, figure), detail, after > before ? "loss" : "gain");
  };
  return html`<dl class="cards">
    ${saved("Input bill saved", "dollars", dollars)} ${saved("Input tokens saved", "tokens", tokenCount)}
    ${saved("Peak context saved", "peakTokens", tokenCount)}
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
    <p>${session.source}: ${count(session.requests, "request")}. ${blindEditSentence(session)}</p>
    ${sessionDetails(session, steps, false)}
  </section>`;
}

function sessionDetails(session: SessionSummary, steps: readonly Step[], isOnly: boolean): Markup {
  return html`${renderCharts(steps)} ${summaryTables(session)} ${renderChanges(steps, isOnly)}`;
}

function summaryTables(summary: Summary): Markup {
  const tables = [comparisonTable(summary), strategyTable(summary)];
  return html`<div class="pair">${tables.map((table) => renderTable(table))}</div>`;
}
