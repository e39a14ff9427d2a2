export function printableJson(value: unknown): string {
  // JSON leaves these characters as they are, and a terminal would obey them.
  return JSON.stringify(value, null, 2).replaceAll(
    /[\u007F-\u009F\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
