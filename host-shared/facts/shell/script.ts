/** A command line as the pipelines that it may run, in order, each with its folder. Nothing is expanded. */
import { forEachChild, parse, type AndOr, type Command, type SyntaxNode } from "unbash";
import { looseWords, textOfArgument, toInvocation, type Invocation } from "./command.ts";
import { afterMove, changesFolder, lost, type Folders } from "./folders.ts";
import { textOfWord, UNKNOWN, type Place } from "./words.ts";

export interface Script {
  readonly pipelines: readonly Pipeline[];
  /** False when it holds more than lists of pipelines: a loop, a condition or a substitution, say. */
  readonly isPlain: boolean;
  /** Text that is not Bash, such as PowerShell. The pipelines are then what could be made of it. */
  readonly foreignTexts: readonly string[];
  /** True when it was too long or too deep to read to the end. */
  readonly isCut: boolean;
}

export interface Pipeline {
  readonly stages: readonly Invocation[];
  readonly place: Place;
  readonly view: View;
}

/** Whether the result of a successful call holds a pipeline's output. `captured`: another command got it. */
export type View = "certain" | "uncertain" | "captured";

interface Context {
  readonly view: View;
  /** True when the call's exit code is this node's. */
  readonly isLast: boolean;
  /** Scripts and expansions around this node. */
  readonly depth: number;
}

/** They keep the host responsive. */
const LIMITS = { characters: 1_000_000, rereading: 10_000_000, nodes: 3000, depth: 4 };
const SHELL = /^(?:ba|z|da)?sh$/;
/** After these, a command may not run, or may not be the one that its name says. */
const DERAILING = new Set(["exit", "return", "exec", "alias", "trap"]);
/** When one of these fails, its message is in the result. */
const TELLS_FAILURE = new Set([
  "cd",
  "echo",
  "printf",
  "pwd",
  "cat",
  "nl",
  "head",
  "tail",
  "sed",
  "ls",
  "wc",
]);

export function readScript(text: string, directory: string): Script {
  const reader = new ScriptReader({ current: { directory, isGuess: false }, pushed: [] });
  reader.read(text, { view: "certain", isLast: true, depth: 0 });
  return reader;
}

/** The script in the words of `bash -c` and its like. */
export function scriptIn(program: string, [option = "", script]: readonly string[]): string | undefined {
  return SHELL.test(program) && /^-[elu]*c$/.test(option) ? script : undefined;
}

class ScriptReader implements Script {
  readonly pipelines: Pipeline[] = [];
  readonly foreignTexts: string[] = [];
  isPlain = true;
  isCut = false;
  #nodesLeft = LIMITS.nodes;
  #isDerailed = false;

  constructor(private folders: Folders) {}

  read(text: string, context: Context): void {
    this.isCut ||= context.depth > LIMITS.depth || isTooHardToParse(text);
    if (this.isCut) return;
    try {
      const script = parse(text.replaceAll(UNKNOWN, "${_}"));
      if (script.errors?.length) this.foreignTexts.push(text);
      this.#visit(script, context);
    } catch (error) {
      // The parser recurses into some constructs without a limit.
      if (!(error instanceof RangeError)) throw error;
      this.isCut = true;
    }
  }

  #visit(node: SyntaxNode, context: Context): void {
    if (!this.#spend(context)) return;
    switch (node.type) {
      case "Script":
      case "CompoundList":
        return node.commands.forEach((each, index, all) =>
          this.#visit(each, { ...context, isLast: context.isLast && index === all.length - 1 }),
        );
      case "Statement":
        return node.background ? this.#visitUnknown(node, context) : this.#visit(node.command, context);
      case "BraceGroup":
        return this.#visit(node.body, context);
      case "Subshell":
        return this.#inSubshell(() => this.#visit(node.body, context));
      case "AndOr":
        return this.#visitChain(node, context);
      case "Command":
        return this.#addPipeline([node], context);
      case "Pipeline": {
        const isSimple = node.commands.every((each) => each.type === "Command");
        const isNegated = node.prefixes.some(({ type }) => type === "Negation");
        if (!isSimple || isNegated) return this.#visitUnknown(node, context);
        return this.#addPipeline(node.commands, context);
      }
      case "Redirected": {
        const redirects = toInvocation([], node.redirects);
        this.#add([redirects], context);
        this.#visitUnknown(node.command, redirects.isDiverted ? { ...context, view: "captured" } : context);
        return node.redirects.forEach((each) => this.#visitSubstitutions(each, context));
      }
      case "Word":
        this.#add([looseWords([textOfWord(node)])], context);
        return this.#visitSubstitutions(node, context);
      default:
        this.#isDerailed ||= node.type === "Function";
        return this.#visitUnknown(node, context);
    }
  }

  /** Its commands may run any number of times, or not at all. */
  #visitUnknown(node: SyntaxNode, context: Context): void {
    this.isPlain = false;
    forEachChild(node, (child) => {
      const before = this.folders;
      this.#visit(child, doubtful(context));
      if (this.folders !== before) this.folders = lost(this.folders);
    });
  }

  /** A command after `&&` has run if the call's success says so, or if those before it tell of a failure. */
  #visitChain({ commands, operators }: AndOr, context: Context): void {
    const isLast = context.isLast && !operators.includes("||");
    let isCertain = true;
    let mayHaveMoved = false;
    for (const [index, command] of commands.entries()) {
      const [before, known] = [this.folders, this.pipelines.length];
      this.#visit(command, isCertain ? { ...context, isLast } : doubtful(context));
      mayHaveMoved ||= !isCertain && this.folders !== before;
      const tellsFailure = this.pipelines
        .slice(known)
        .every(({ stages }) =>
          stages.every((stage) => TELLS_FAILURE.has(stage.program) && !stage.hidesErrors),
        );
      isCertain &&= operators[index] === "&&" && (isLast || tellsFailure);
    }
    if (mayHaveMoved) this.folders = lost(this.folders);
  }

  #addPipeline(commands: readonly Command[], context: Context): void {
    const stages = commands.flatMap((command) => {
      const words = [
        ...command.prefix.filter((each) => each.type === "Assignment"),
        ...(command.name ? [command.name] : []),
        ...command.args,
      ];
      this.#visitSubstitutions(command, context);
      if (this.isCut) return [];
      return toInvocation(words.map(textOfArgument), command.redirects);
    });
    const [only] = stages.length === 1 ? stages : [];
    const inner = { ...context, depth: context.depth + 1 };
    const script = only?.isPlain && !isRedirected(only) ? scriptIn(only.program, only.args) : undefined;
    if (only?.args.length === 2 && script !== undefined)
      return this.#inSubshell(() => this.read(script, inner));

    this.#add(stages, context);
    for (const { program, args, inputText } of stages) {
      const text =
        program === "eval" ? args.join(" ") : (scriptIn(program, args) ?? (SHELL.test(program) && inputText));
      if (text) this.#inSubshell(() => this.read(text, { ...inner, view: "captured" }));
      this.#isDerailed ||= DERAILING.has(program);
    }
    if (only && changesFolder(only.program)) this.folders = afterMove(this.folders, only);
    if (only?.program === "eval" && only.args.some((arg) => /\b(?:cd|pushd|popd)\b/.test(arg))) {
      this.folders = lost(this.folders);
    }
  }

  #visitSubstitutions(node: SyntaxNode, context: Context): void {
    if (node.type === "Word" && !/[$`(]/.test(node.text)) return;
    forEachChild(node, (child) => {
      const isExpansion = /Expansion$|Substitution$/.test(child.type);
      const inner = isExpansion ? { ...context, depth: context.depth + 1 } : context;
      if (child.type !== "Script") return this.#spend(inner) && this.#visitSubstitutions(child, inner);
      this.isPlain = false;
      return this.#inSubshell(() => this.#visit(child, { ...context, view: "captured", isLast: false }));
    });
  }

  #add(stages: readonly Invocation[], context: Context): void {
    const { view } = this.#isDerailed ? doubtful(context) : context;
    this.pipelines.push({ stages, place: this.folders.current, view });
  }

  #inSubshell(action: () => void): void {
    const outer = this.folders;
    action();
    this.folders = outer;
  }

  /** False once a limit is passed. */
  #spend({ depth }: Context): boolean {
    this.isCut ||= --this.#nodesLeft < 0 || depth > LIMITS.depth;
    return !this.isCut;
  }
}

/** The parser may go over the rest of a text again for each substitution that opens in it. */
function isTooHardToParse(text: string): boolean {
  if (text.length > LIMITS.characters) return true;
  return (text.match(/[$<>]\(|\$\{/g)?.length ?? 0) * text.length > LIMITS.rereading;
}

function doubtful(context: Context): Context {
  return { ...context, view: context.view === "captured" ? "captured" : "uncertain", isLast: false };
}

function isRedirected({ inputs, outputs, inputText, isDiverted, hidesErrors }: Invocation): boolean {
  return inputs.length + outputs.length > 0 || inputText !== undefined || isDiverted || hidesErrors;
}
