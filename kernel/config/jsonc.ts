import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode } from "jsonc-parser";
import type { JSONPath, Node, ParseError } from "jsonc-parser";
import type { KeyPath } from "./values.ts";
import { quote } from "./wording.ts";

export interface JsoncDocument {
  /** Undefined when the text holds nothing but comments. */
  readonly values?: unknown;
  readonly lineOf?: (path: KeyPath) => number | undefined;
}

export class JsoncError extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

/** DCP's manual tells users to write a bare `Infinity`, which JSON lacks. Strings and comments are passed over. */
const INFINITY = /"(?:[^"\\\n]|\\.)*"?|\/\/.*|\/\*[^]*?(?:\*\/|$)|(?<![\w-])Infinity\b/g;

const EXPECTED: Record<ReturnType<typeof printParseErrorCode>, string> = {
  InvalidSymbol: "JSON, with keys and text in straight double quotes",
  InvalidNumberFormat: "a number",
  PropertyNameExpected: "a key in double quotes",
  ValueExpected: "a value",
  ColonExpected: "a colon",
  CommaExpected: "a comma",
  CloseBraceExpected: "a closing }",
  CloseBracketExpected: "a closing ]",
  EndOfFileExpected: "the end of the file",
  InvalidCommentToken: "a comment",
  UnexpectedEndOfComment: "a closing */",
  UnexpectedEndOfString: "a closing quote",
  UnexpectedEndOfNumber: "a complete number",
  InvalidUnicode: "four hex digits after \\u (write paths with / or \\\\)",
  InvalidEscapeCharacter: "a valid escape after \\ (write paths with / or \\\\)",
  InvalidCharacter: "text without tabs or control characters",
  "<unknown ParseErrorCode>": "JSON",
};

/** Parses JSON with comments and trailing commas. Throws a `JsoncError` at the first fault. */
export function parseJsonc(content: string): JsoncDocument {
  if (content.includes("\0")) throw new JsoncError("this is not text; save the file as UTF-8", 1);
  const text = content.replaceAll(INFINITY, (token) => (token === "Infinity" ? `"${token}"` : token));
  const lineAt = (offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;
  const fail = (message: string, offset: number): never => {
    throw new JsoncError(message, lineAt(offset));
  };

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const { error, offset, length } = errors[0];
    const token = text.slice(offset, offset + length);
    const found = token ? quote(token.replace(/^"(.*)"$/, "$1")) : "the end of the file";
    fail(`expected ${EXPECTED[printParseErrorCode(error)]}, found ${found}`, offset);
  }
  if (root) rejectSilentLoss(root, fail);

  return {
    values: root && (getNodeValue(root) as unknown),
    lineOf(path) {
      const node = root && findNodeAtLocation(root, path as JSONPath);
      return node && lineAt(node.offset);
    },
  };
}

/** A repeated key and an undecodable character both parse, and either could cost a protection. */
function rejectSilentLoss(node: Node, fail: (message: string, offset: number) => never): void {
  if (node.type === "string" && String(node.value).includes("\uFFFD")) {
    fail(`${quote(node.value)} is not valid UTF-8; save the file as UTF-8`, node.offset);
  }
  const keys = new Set<unknown>();
  for (const child of node.children ?? []) {
    if (child.type === "property") {
      const key: unknown = child.children?.[0]?.value;
      if (keys.has(key)) fail(`${quote(key)} appears twice in one object; join the two`, child.offset);
      keys.add(key);
    }
    rejectSilentLoss(child, fail);
  }
}
