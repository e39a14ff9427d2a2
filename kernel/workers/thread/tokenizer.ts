import { countTokens as countExactly, setMergeCacheSize } from "gpt-tokenizer/encoding/o200k_base";

/** Merging is quadratic in the length of a word, and junk can be one long word. */
const SLICE_CHARACTERS = 2000;
const SPECIAL_TOKENS_ARE_TEXT = { disallowedSpecial: new Set<string>() };

// Each entry can pin the slice that it was cut from, so the default size would hold on to old sessions.
setMergeCacheSize(20_000);

export function countTokens(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at += SLICE_CHARACTERS) {
    tokens += countExactly(text.slice(at, at + SLICE_CHARACTERS), SPECIAL_TOKENS_ARE_TEXT);
  }
  return tokens;
}
