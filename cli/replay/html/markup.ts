import { printable } from "../../../kernel/index.ts";

/** Text that is markup already. Any other string that goes into a page is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

export function html(pieces: TemplateStringsArray, ...values: Content[]): Markup {
  // Most of a template's white space is the indentation of its source.
  const parts = pieces.map((piece, index) => piece.replaceAll(/\n\s+/g, "\n") + render(values[index]));
  return new Markup(parts.join(""));
}

function render(content: Content): string {
  if (content === false || content === undefined) return "";
  if (content instanceof Markup) return content.source;
  if (typeof content === "object") return content.map(render).join("");
  return printable(`${content}`).replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
