import { html, type Content, type Markup } from "./markup.ts";

interface MarkupTable {
  readonly header: readonly string[];
  readonly rows: readonly (readonly Content[])[];
}

export function renderTable({ header, rows }: MarkupTable, className = "figures"): Markup {
  const body = rows.map(
    (row) =>
      html`<tr>
        ${row.map((cell) => html`<td>${cell}</td>`)}
      </tr>`,
  );
  return html`<div class="table ${className}">
    <table>
      <thead>
        <tr>
          ${header.map((name) => html`<th scope="col">${name}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${body}
      </tbody>
    </table>
  </div>`;
}
