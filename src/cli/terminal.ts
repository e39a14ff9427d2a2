import { stripVTControlCharacters } from "node:util";

/** Someone else's text as one line that can neither steer a terminal nor reorder what stands beside it. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll(/[\t\n\r]+/g, " ")
    .replaceAll(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
}

/** JSON leaves some characters as they are that a terminal obeys. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replaceAll(
    /[\u007F-\u009F\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
