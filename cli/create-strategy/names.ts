import { parse } from "node:path";
import { isStrategyName, NAME_RULE } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";

const PREFIX = "dcp-strategy-";
const TYPED_NAME = /^(?<scope>@[a-z\d][a-z\d._-]*\/)?(?:dcp-strategy-)?(?<name>[\w -]*)$/i;

export interface Names {
  /** `@acme/dcp-strategy-test-output` */
  readonly npm: string;
  /** `dcp-strategy-test-output` */
  readonly folder: string;
  /** `testOutput` */
  readonly strategy: string;
}

/** Takes `test-output`, `testOutput` or a whole package name. Throws for a name that would not load. */
export function namesFor(typed: string): Names {
  const { scope = "", name = "" } = TYPED_NAME.exec(typed)?.groups ?? {};
  const words = wordsOf(name);
  const strategy = camelCase(words);
  if (!isStrategyName(strategy)) {
    throw new Error(`${JSON.stringify(typed)} cannot name a strategy: expected ${NAME_RULE}`);
  }
  if (BUILT_IN_STRATEGIES.some((address) => camelCase(wordsOf(parse(address).name)) === strategy)) {
    throw new Error(`a built-in strategy is named ${strategy}; choose another name`);
  }
  const folder = PREFIX + words.join("-");
  return { npm: scope.toLowerCase() + folder, folder, strategy };
}

function wordsOf(name: string): string[] {
  return name
    .split(/[-_ ]|(?<=[a-z\d])(?=[A-Z])/)
    .filter(Boolean)
    .map((word) => word.toLowerCase());
}

function camelCase(words: readonly string[]): string {
  return words.join("-").replace(/-(.)/g, (_, first: string) => first.toUpperCase());
}
