/** Follows a shell from folder to folder. */
import type { Invocation } from "./command.ts";
import { isAbsolute, isPattern, operands, pathsOf, type Place } from "./words.ts";

export interface Folders {
  readonly current: Place;
  /** Where `cd -` goes. */
  readonly previous?: Place | undefined;
  /** Where `popd` goes, last first. */
  readonly pushed: readonly Place[];
}

/** With PowerShell's and cmd's names. */
const MOVES = new Map([
  ...["cd", "chdir", "sl", "set-location"].map((name) => [name, "cd"] as const),
  ...["pushd", "push-location"].map((name) => [name, "pushd"] as const),
  ...["popd", "pop-location"].map((name) => [name, "popd"] as const),
]);

export function changesFolder(program: string): boolean {
  return MOVES.has(program.toLowerCase());
}

export function afterMove(folders: Folders, { program, args, hidesErrors }: Invocation): Folders {
  const { current, previous, pushed } = folders;
  const move = MOVES.get(program.toLowerCase());
  const targets = operands(args).filter((arg) => arg !== "/d");
  // `pushd +1`, `popd -n` and their like rearrange the stack.
  const isSimple = move === "cd" || (targets.length === args.length && !/^\+/.test(args[0] ?? ""));
  const next =
    move === "popd"
      ? pushed.at(-1)
      : args.includes("-")
        ? previous
        : placeOf(move === "cd" && args.length === 0 ? ["~"] : targets, current);
  if (!next || !isSimple) return lost(folders);

  const stack = move === "pushd" ? [...pushed, current] : move === "popd" ? pushed.slice(0, -1) : pushed;
  const moved = { current: next, previous: current, pushed: stack };
  // Nothing would tell us that it had failed.
  return hidesErrors ? lost(moved) : moved;
}

/** After a move that may not have happened, or that we cannot follow. */
export function lost({ current }: Folders): Folders {
  return { current: { ...current, isGuess: true }, pushed: [] };
}

function placeOf(targets: readonly string[], from: Place): Place | undefined {
  const [target = ""] = targets;
  const [directory] = pathsOf([target], from);
  if (targets.length !== 1 || directory === undefined || isPattern(target) || /%\w+%|^~[^/\\]/.test(target))
    return;
  return { directory, isGuess: from.isGuess && !isAbsolute(target) };
}
