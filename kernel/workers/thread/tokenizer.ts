import { countTokens as countExactly, setMergeCacheSize } from "gpt-tokenizer/encoding/o200k_base";

/** Merging is quadratic in the length of a word, and junk can be one long word. */
const SLICE_CHARACTERS = 2000;
const SPECIAL_TOKENS_ARE_TEXT = { disallowedSpecial: new Set<string>() };

const [LETTER, DIGIT, BLANK, SIGN, OTHER] = [0, 1, 2, 3, 4];
/** Of each ASCII character. An apostrophe may continue a word. */
const KINDS = Uint8Array.from({ length: 128 }, (_, code) =>
  [/[a-z]/i, /\d/, /[ \t]/, /[^']/, /'/].findIndex((kind) => kind.test(String.fromCharCode(code))),
);

/**
 * Two hashes and the count of each recent word. The vocabulary is too large for the processor's cache, and looking
 * a word up there takes most of the library's time. This table fits, and keeps no text alive.
 */
const RECENT_BITS = 16;
const recent = new Int32Array(3 << RECENT_BITS);

// Each entry can pin the text that it was cut from, so the default size would hold on to old sessions.
setMergeCacheSize(20_000);

export function countTokens(text: string): number {
  let tokens = 0;
  for (let start = 0; start < text.length; start += SLICE_CHARACTERS) {
    tokens += countSlice(text, start, Math.min(text.length, start + SLICE_CHARACTERS));
  }
  return tokens;
}

/**
 * No token reaches beyond the end of a run of letters or digits, or into the blank before a visible character. So
 * the words between those places count by themselves.
 */
function countSlice(text: string, from: number, to: number): number {
  let tokens = 0;
  for (let end = from; end < to;) {
    const start = end;
    let hash = 1;
    let check = 1;
    for (let previous = SIGN; end < to; end++) {
      const code = text.charCodeAt(end);
      const kind = code < KINDS.length ? KINDS[code]! : OTHER;
      if (kind !== previous && kind !== OTHER && (previous === LETTER || previous === DIGIT)) break;
      if (kind === BLANK && end > start && end + 1 < to && isVisibleAscii(text.charCodeAt(end + 1))) break;
      hash = Math.imul(hash ^ code, 0x9e3779b1);
      check = Math.imul(check ^ (check >>> 15), 0x85ebca6b) ^ code;
      previous = kind;
    }
    const slot = 3 * (hash >>> (32 - RECENT_BITS));
    if (recent[slot] !== hash || recent[slot + 1] !== check) {
      recent[slot] = hash;
      recent[slot + 1] = check;
      recent[slot + 2] = countExactly(text.slice(start, end), SPECIAL_TOKENS_ARE_TEXT);
    }
    tokens += recent[slot + 2]!;
  }
  return tokens;
}

function isVisibleAscii(code: number): boolean {
  return code > 0x20 && code < 0x7f;
}
