/** How figures and other people's text are shown, wherever they are shown. */
import { stripVTControlCharacters } from "node:util";

/** Someone else's text as one line that can neither steer a terminal nor reorder what stands beside it. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll(/[\t\n\r]+/g, " ")
    .replaceAll(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
}

/** `950`, `12.3K`, `1.2M`. */
export function tokenCount(amount: number): string {
  compact ??= new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return compact.format(Math.round(amount) || 0);
}

// Made at its first use, which keeps the locale data out of the host's start.
let compact: Intl.NumberFormat | undefined;

export function dollars(amount: number): string {
  const size = Math.abs(amount);
  return `${amount < 0 ? "-" : ""}$${size.toFixed(size > 0 && size < 0.1 ? 4 : 2)}`;
}

export function count(amount: number, noun: string): string {
  // A fold words a thousand notes, and the locale data is slow.
  const figure = Number.isInteger(amount) && amount < 1000 ? amount : amount.toLocaleString("en");
  return `${figure} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The start of the character, as a reader sees one, that holds this offset. */
export function characterStart(text: string, offset: number): number {
  if (offset <= 0 || offset >= text.length) return Math.max(0, Math.min(offset, text.length));
  if (/^[ -~]{2}$/.test(text.slice(offset - 1, offset + 1))) return offset;
  // No character is longer than this, and a line can be megabytes.
  const from = Math.max(0, offset - 64);
  return (
    from +
    (graphemes ??= new Intl.Segmenter()).segment(text.slice(from, offset + 2)).containing(offset - from)!
      .index
  );
}

let graphemes: Intl.Segmenter | undefined;

/** At most about `length` characters around an offset, with `…` at each cut. */
export function excerpt(text: string, offset: number, length: number): string {
  const start = text.length > length ? characterStart(text, offset - length / 2) : 0;
  const end = characterStart(text, start + length);
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}
