/**
 * As much shell syntax as it takes to see which programs get which words. Nothing is expanded. The
 * tokenizers on npm know neither line breaks nor here-documents, and they swallow Windows separators.
 */

export interface Pipeline {
  readonly stages: readonly Stage[];
  /** The number of open parentheses. */
  readonly depth: number;
  /** True after `||`, where it may never have run. */
  readonly isFallback: boolean;
}

export interface Stage {
  readonly words: string[];
  /** The files behind `<`. */
  readonly inputs: string[];
  /** The files that standard output is redirected to. */
  readonly outputs: string[];
}

interface Token {
  readonly isOperator: boolean;
  readonly text: string;
}

const BLANK = /[ \t\r]+|\\\r?\n|#[^\n]*/y;
const OPERATOR = /&&|\|[|&]?|<<[<-]?|&>>?|\d?(?:>[>&|]?|<)|[;&()`\n]/y;
const REDIRECT = /[<>]/;
const OUTPUT_REDIRECT = /^[1&]?>[>|]?$/;
const WORD_END = " \t\r\n|&;()<>`";
/** A run of characters that stand for themselves. */
const PLAIN = { bare: /[^ \t\r\n|&;()<>`'"\\]+/y, quoted: /[^'"\\]+/y };

/** Shared by a command line and the scripts in it. Below zero, the rest was not read. */
export interface Budget {
  tokens: number;
}

export function parseShell(script: string, budget: Budget): Pipeline[] {
  const pipelines: Pipeline[] = [];
  let stages: Stage[] = [];
  let stage = emptyStage();
  let depth = 0;
  let isFallback = false;
  let redirect: string | undefined;

  for (const { isOperator, text } of tokenize(`${script}\n`)) {
    if (--budget.tokens < 0) break;
    if (!isOperator) {
      if (redirect === undefined) stage.words.push(text);
      else if (redirect === "<") stage.inputs.push(text);
      else if (OUTPUT_REDIRECT.test(redirect)) stage.outputs.push(text);
      redirect = undefined;
      continue;
    }
    redirect = REDIRECT.test(text) ? text : undefined;
    const continuesOnNextLine = text === "\n" && stage.words.length === 0;
    if (redirect !== undefined || continuesOnNextLine) continue;

    if (stage.words.length + stage.inputs.length + stage.outputs.length > 0) stages.push(stage);
    stage = emptyStage();
    if (text === "|" || text === "|&") continue;

    if (stages.length > 0) pipelines.push({ stages, depth, isFallback });
    stages = [];
    isFallback = text === "||";
    if (text === "(") depth++;
    if (text === ")" && depth > 0) depth--;
  }
  return pipelines;
}

function emptyStage(): Stage {
  return { words: [], inputs: [], outputs: [] };
}

function* tokenize(script: string): Generator<Token> {
  const hereDocumentEnds: string[] = [];
  let previous: string | undefined;
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const match = pattern.exec(script)?.[0];
    at += match?.length ?? 0;
    return match;
  };

  while (at < script.length) {
    if (take(BLANK) !== undefined) continue;
    const operator = take(OPERATOR);
    if (operator === undefined) {
      const word = readWord(script, at);
      at = word.end;
      if (previous === "<<" || previous === "<<-") hereDocumentEnds.push(word.text);
      yield { isOperator: false, text: word.text };
    } else {
      if (operator === "\n") for (const end of hereDocumentEnds.splice(0)) at = skipPast(script, at, end);
      yield { isOperator: true, text: operator };
    }
    previous = operator;
  }
  yield { isOperator: true, text: ";" };
}

function readWord(script: string, start: number): { text: string; end: number } {
  let text = "";
  let quote: string | undefined;
  let at = start;
  for (; at < script.length; at++) {
    const char = script.charAt(at);
    if (quote === undefined && WORD_END.includes(char)) break;
    const plain = quote === undefined ? PLAIN.bare : PLAIN.quoted;
    plain.lastIndex = at;
    if (plain.test(script)) {
      text += script.slice(at, plain.lastIndex);
      at = plain.lastIndex - 1;
    } else if (char === quote) quote = undefined;
    else if (quote === undefined && (char === "'" || char === '"')) quote = char;
    else if (char === "\\" && isEscaped(script.charAt(at + 1), quote)) text += script.charAt(++at);
    else text += char;
  }
  return { text, end: at };
}

/** A backslash before a letter or a dot is taken for a Windows separator. */
function isEscaped(char: string, quote: string | undefined): boolean {
  if (quote === "'") return false;
  return quote === '"' ? /["\\$`]/.test(char) : /[^\w.]/.test(char);
}

/** The offset after the line that ends a here-document. */
function skipPast(script: string, start: number, lastLine: string): number {
  for (let at = start; at < script.length;) {
    const end = script.indexOf("\n", at);
    if (script.slice(at, end).trim() === lastLine) return end + 1;
    at = end + 1;
  }
  return script.length;
}
