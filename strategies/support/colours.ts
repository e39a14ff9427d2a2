/** Takes out the escape codes that add nothing to the words. */

import { stripVTControlCharacters } from "node:util";

/* eslint-disable no-control-regex */
/** A change of style, erasing to the end of the line, or hiding and showing the cursor. */
const CODE = /\x1b\[(?:([\d;]*)m|0?K|\?25[lh])/g;
/** With each code cut down to its first character. Without them, `10` and `50` would be `1050`. */
const CODES_IN_WORD = /\d\x1b+\d|\p{L}\x1b+\p{L}/u;
/** Any other code may move the cursor, or hold a link's address. */
const OTHER_CODE = /[\x1b\x9b\x9d]/;

const DURATION = /^\(?[\d.]+ ?m?s\)?$/.source;
const RED = /^(?:[✗✘✖×❯]|(?:\d+ )?(?:fail(?:ed|ing)?|errors?):?)$/i;
const GREEN = new RegExp(`^(?:[✓✔√]|(?:\\d+ )?(?:pass(?:ed|ing)?|ok|info):?)$|${DURATION}`, "i");
const YELLOW = new RegExp(`^(?:\\d+ )?(?:warn(?:ings?)?|skipped):?$|${DURATION}`, "i");
/** What test runners play down. Other faint text may be what was skipped or switched off. */
const FAINT =
  /^(?:[\s\p{P}|>]|\d[\d.]* ?(?:m?s|tests?)|Test Files|Tests|Start at|Duration)*$|^\[(?:\w+ )?\d[\dTZ:.-]+\]$/u;
/** For each colour, the text that says the same. */
const SAID_BY: Readonly<Record<string, RegExp>> = {
  2: FAINT,
  90: FAINT,
  31: RED,
  91: RED,
  32: GREEN,
  92: GREEN,
  33: YELLOW,
  93: YELLOW,
};

/** One parameter of a change of style. Those that mix a colour take several numbers. */
const PARAMETER = /[34]8;(?:5;\d+|2;\d+;\d+;\d+)|\d+/g;
/** The aspect of a style that a parameter sets, and the parameters that end it. */
const ASPECTS = [
  { name: "colour", sets: /^(?:3[0-8]|9[0-7])\b/, ends: /^39$/ },
  { name: "weight", sets: /^[12]$/, ends: /^22$/ },
  { name: "background", sets: /^(?:4[0-8]|10[0-7])\b/, ends: /^49$/ },
  { name: "underline", sets: /^4$/, ends: /^24$/ },
  { name: "inverse", sets: /^7$/, ends: /^27$/ },
];

/** The parameter in force for each aspect. One that we do not know is its own aspect, until a reset. */
type Style = Map<string, string>;

/** Each line without its codes, or as it is if any of them may carry meaning. */
export function withoutDecoration(lines: readonly string[]): string[] {
  const style: Style = new Map();
  return lines.map((line) => {
    if (!line.includes("\x1b")) return line;
    // A style that spans lines needs both of its ends.
    const startsPlain = style.size === 0;
    const isSaid = stretchesOf(line, style).every(saysItself);
    const plain = line.replace(CODE, "");
    const isWhole =
      startsPlain &&
      style.size === 0 &&
      !CODES_IN_WORD.test(line.replace(CODE, "\x1b")) &&
      !OTHER_CODE.test(plain);
    // The kernel judges a trim by this function, which does not know every spelling of a code.
    return isSaid && isWhole && plain === stripVTControlCharacters(line) ? plain : line;
  });
}

interface Stretch {
  text: string;
  /** The parameters of its style. */
  readonly look: string;
}

/** Leaves `style` as it is at the end of the line. */
function stretchesOf(line: string, style: Style): Stretch[] {
  const stretches: Stretch[] = [];
  (line.split(CODE) as (string | undefined)[]).forEach((piece, index) => {
    if (piece === undefined) return;
    if (index % 2 === 1) return restyle(style, piece);
    // Beside a colour, weight adds nothing.
    const look =
      style.size === 2 && style.has("weight") && style.has("colour")
        ? style.get("colour")!
        : [...style.values()].join(" ");
    const last = stretches.at(-1);
    if (last?.look === look) last.text += piece;
    else if (piece !== "") stretches.push({ text: piece, look });
  });
  return stretches;
}

function restyle(style: Style, parameters: string): void {
  for (const parameter of (parameters.match(PARAMETER) ?? ["0"]).map((each) =>
    each.replace(/^0(?=\d)/, ""),
  )) {
    const ended = ASPECTS.find(({ ends }) => ends.test(parameter));
    if (parameter === "0") style.clear();
    else if (ended) style.delete(ended.name);
    else style.set(ASPECTS.find(({ sets }) => sets.test(parameter))?.name ?? parameter, parameter);
  }
}

function saysItself({ text, look }: Stretch): boolean {
  return look === "" || SAID_BY[look]?.test(text.trim()) === true;
}
