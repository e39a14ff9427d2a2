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
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}
