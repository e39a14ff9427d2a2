import * as fc from "fast-check";
import { countTokens as countExactly } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { countTokens } from "../../../kernel/workers/thread/tokenizer.ts";

const PIECES = [
  ...[
    "the",
    "The",
    "HTTP",
    "parseHeader",
    "'s",
    "'",
    "7",
    "2024",
    "_",
    "/",
    "//",
    ");",
    "{",
    "<|endoftext|>",
  ],
  ...[" ", "  ", "\t", "\n", "\r\n", "\v", "\u00A0", "\u2028", "\x1b", "\0"],
  ...["é", "e\u0301", "ſ", "漢字", "٣", "🙂", "\uD83D"],
];

test("counting word by word gives the library's count, also for a text that was counted before", () => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 40 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(texts, (text) => {
      const exact = countExactly(text, { disallowedSpecial: new Set() });
      expect([countTokens(text), countTokens(text)]).toEqual([exact, exact]);
    }),
    { numRuns: 20_000 },
  );
});
