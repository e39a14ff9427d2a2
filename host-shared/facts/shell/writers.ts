/** The programs that change the files which they are given. */
import { readPatch } from "../patch.ts";
import type { Invocation } from "./command.ts";
import { inlineCode, table } from "./programs.ts";
import { readSed } from "./sed.ts";
import { operands, UNKNOWN } from "./words.ts";

type Writer = (args: readonly string[], inputText: string) => readonly string[];

const SETTING_FOLLOWS =
  /^--(?:config|ignore-path|log-level|parser|plugin|ext|edition|line-length|select|source)$/;
const SUBCOMMAND = /^(?:check|format|fmt|lint|run)$/;

const all: Writer = (args) => operands(args, SETTING_FOLLOWS);
const has = (args: readonly string[], pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));

/** A program that changes its operands when one of its arguments asks for it. */
function when(asks: RegExp, takesValue = SETTING_FOLLOWS): Writer {
  return (args) => (has(args, asks) ? operands(args, takesValue).filter((arg) => !SUBCOMMAND.test(arg)) : []);
}

const unlessChecking: Writer = (args, text) =>
  has(args, /^--(?:check|diff|dry-run)/) ? [] : all(args, text);

function after(option: RegExp): Writer {
  return (args) => args.filter((_, index) => option.test(args[index - 1] ?? ""));
}

/** The last operand is a file, or the folder that the others go to. */
const copies: Writer = (args) => {
  const sources = operands(args, /^-t$/);
  const target = after(/^-t$/)(args, "")[0] ?? sources.pop();
  if (target === undefined) return [];
  const mayBeFolder = !/[^./\\]\.\w+$/.test(target);
  return [
    target,
    ...(mayBeFolder ? sources.map((source) => `${target}/${source.split(/[/\\]/).at(-1)}`) : []),
  ];
};

const patched: Writer = (_, diff) =>
  [...diff.matchAll(/^(?:---|\+\+\+) (?:[ab]\/)?(\S+)/gm)].map(([, file = ""]) => file);

const git: Writer = (args, text) => {
  const [subcommand = "", ...words] = operands(args, /^(?:-[CcbBsm]|--source)$/);
  const folder = args[0] === "-C" ? `${args[1]}/` : "";
  const named = args.includes("--") ? args.slice(args.indexOf("--") + 1) : words;
  if (subcommand === "apply") return patched(args, text);
  const changes =
    /^(?:checkout|restore|rm|mv|clean)$/.test(subcommand) || (subcommand === "stash" && args.includes("--"));
  const onlyIndex = has(args, /^--(?:staged|cached)$/) && !has(args, /^(?:--worktree|-W)$/);
  if (!changes || onlyIndex || has(args, /^-[bB]$/)) return [];
  return named.map((file) => (file.startsWith("/") ? file : folder + file));
};

const WRITERS = table<Writer>({
  "tee rm unlink shred touch sponge dos2unix unix2dos": all,
  "set-content add-content out-file clear-content remove-item move-item rename-item del": (args) =>
    operands(args, /^-(?:value|encoding)$/i),
  truncate: (args) => operands(args, /^-[sr]$/),
  "cp ln rsync copy-item": copies,
  mv: (args, text) => [...all(args, text), ...copies(args, text)],
  dd: (args) => args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice("of=".length)),
  "sed gsed": (args) => readSed(args).written,
  "perl ruby": when(/^-[\dalnpw]*i/, /^-[\da-z]*e$/i),
  "awk gawk": (args) => (args.includes("inplace") ? operands(args, /^-[ivF]$/).slice(1) : []),
  yq: (args) => (has(args, /^(?:-i|--inplace)$/) ? operands(args).slice(-1) : []),
  sd: (args) => operands(args).slice(2),
  "sort curl": after(/^(?:-[a-zA-Z]*o|--output)$/),
  wget: after(/^(?:-[a-z]*O|--output-document)$/),
  uniq: (args) => operands(args, /^-[fsw]$/).slice(1),
  "prettier gofmt gofumpt goimports shfmt": when(/^(?:-w|--write)$/),
  "eslint oxlint stylelint biome markdownlint golangci-lint": when(/^--(?:fix|write|apply)(?!-dry)/),
  "clang-format autopep8 yapf": when(/^(?:-i|--in-place)$/),
  rubocop: when(/^(?:-[aA]|--auto-?correct)/),
  "ruff deno dprint terraform dart mix zig": (args, text) =>
    has(args, /^--(?:check|diff)/) ? [] : when(/^(?:format|fmt|--fix)$/)(args, text),
  "black isort rustfmt stylua oxfmt": unlessChecking,
  patch: (args, text) => [...operands(args, /^-[ipd]$/).slice(0, 1), ...patched(args, text)],
  apply_patch: (args, text) => readPatch((args[0] ?? text).split("\n")).map(({ file }) => file),
  git,
});

/** They run a program that one of their arguments names. */
const LAUNCHER =
  /^(?:npx|bunx|pnpx|pnpm|yarn|bun|uvx?|poetry|bundle|python[\d.]*|mise|rtk|sudo|env|timeout|xargs|find|fd)$/;
/** These add the names of files to that program's arguments. */
const FEEDER = /^(?:xargs|find|fd)$/;
const CODE_THAT_WRITES =
  /write_?(?:text|bytes|file)|appendFile|unlink|rename|\brm(?:Sync)?\(|os\.remove|shutil\.|\.write\(|['"][wa]b?['"]/i;

/** The words for the files that it may change. One of them is unknown where a name comes from elsewhere. */
export function changedFiles(invocation: Invocation): readonly string[] {
  const { program, args, outputs, inputText = "" } = invocation;
  const words = LAUNCHER.test(program) ? [program, ...args] : [program];
  const index = words.findIndex((word) => WRITERS.has(nameOf(word)));
  const own = args.slice(Math.max(0, index)).filter((arg) => !/^(?:\{\}|[;+])$/.test(arg));
  const fed = FEEDER.test(program) ? [UNKNOWN] : [];
  const written = WRITERS.get(nameOf(words[index] ?? ""))?.([...own, ...fed], inputText) ?? [];
  const code = inlineCode(invocation) ?? "";
  return [
    ...outputs,
    ...written,
    ...(program === "find" && args.includes("-delete") ? fed : []),
    ...(CODE_THAT_WRITES.test(code) ? quotedPaths(code) : []),
  ];
}

function nameOf(word: string): string {
  return word.slice(word.lastIndexOf("/") + 1).toLowerCase();
}

function quotedPaths(code: string): string[] {
  return [...code.matchAll(/["']([\w@~./-]{1,200}\.\w+)["']/g)].map(([, path = ""]) => path);
}
