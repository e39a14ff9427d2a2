import { homedir } from "node:os";
import { posix } from "node:path";
import { expandBraces, isWithinLimits, matchSegment } from "../config/globs.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { Facts } from "../strategy-api.ts";

const ANY_FOLDERS = "**";
const WILDCARD = /[*?]|\[[^[\]]*\]/;
const WINDOWS_ROOT = /^([a-z]:|\\\\)/i;

/** With `isGlob`, the path is one that a shell expands, and matches if any file that it may stand for does. */
export type FileMatcher = (path: string, options?: { isGlob: boolean }) => boolean;

/**
 * Tells whether a path matches any of the patterns. One without a slash matches at any depth. One with
 * a slash starts at `directory` or at any folder above it, since the project's root may be any of them.
 */
export function matchFiles(patterns: readonly string[], directory: string): FileMatcher {
  const ignoreCase = WINDOWS_ROOT.test(directory);
  const fold = (name: string | undefined): string | undefined => (ignoreCase ? name?.toLowerCase() : name);
  const base = namesOf(directory, "/");
  const typed = patterns.map((pattern) => pattern.trim().normalize()).filter(Boolean);
  // Leading `..` parts fall away here: the folders above are starting points anyway.
  const parts = [...new Set(typed.flatMap(readingsOf))].map((glob) => split(posix.normalize(`/${glob}`)));
  if (parts.length === 0) return () => false;
  const matchers = new Map([...new Set(parts.flat())].map((part) => [part, matchSegment(part, ignoreCase)]));

  /** Follows all ways through the path at once, where one expression for a whole pattern would backtrack. */
  const matches = (path: string, isGlob: boolean): boolean => {
    const names = namesOf(path, `/${base.join("/")}`);
    const shared = [...base, ""].findIndex((name, at) => fold(name) !== fold(names[at]));
    const fits = (part: string, name: string | undefined): boolean =>
      name !== undefined && (matchers.get(part)!(name) || (isGlob && mayCoincide(part, name)));
    return parts.some((glob) => {
      let positions = range(0, shared);
      for (const part of glob) {
        if (positions.length === 0) return false;
        if (part === ANY_FOLDERS) positions = range(positions[0]!, names.length);
        // Below a `**` of its own, the path can be anywhere.
        else if (isGlob && positions.some((at) => names[at] === ANY_FOLDERS)) return true;
        else positions = positions.filter((at) => fits(part, names[at])).map((at) => at + 1);
      }
      return positions.at(-1) === names.length;
    });
  };
  return (path, options) =>
    options?.isGlob && path.includes("{")
      ? !isWithinLimits(path) || expandBraces(path).some((each) => matches(each, true))
      : matches(path, options?.isGlob ?? false);
}

/** Tells whether a call names a file that matches any of the patterns, or may have shown one. */
export function matchCalls(patterns: readonly string[], directory: string): (call: TrackedCall) => boolean {
  if (patterns.length === 0) return () => false;
  const matches = matchFiles(patterns, directory);
  const namesFile = ({ paths, reads, command, possiblePaths = [] }: Facts): boolean =>
    paths.some((path) => matches(path)) ||
    possiblePaths.some((path) => matches(path, { isGlob: true })) ||
    (command !== undefined && reads.some(({ path }) => matches(path, { isGlob: true })));
  const verdicts = new WeakMap<TrackedCall, boolean>();
  return (call) => verdicts.getOrInsertComputed(call, ({ facts }) => namesFile(facts));
}

/** Each plain glob that the user may mean. Protecting a file too many costs less than missing one. */
function readingsOf(pattern: string): string[] {
  const typed = pattern.replace(/^~(?=[\\/])/, homedir);
  // A backslash is a Windows separator, or escapes a bracket.
  return (
    [typed, typed.replaceAll(/\\(?=[[\]{}()])/g, "")]
      .map((glob) => anchor(glob.replaceAll("\\", "/")))
      // DCP takes brackets and braces literally, as `app/[id]/page.tsx` needs.
      .flatMap((glob) => [glob, glob.replaceAll(/[[\]{}]/g, "\\$&")])
      // In DCP, the stars of `src/**.ts` cross folders too.
      .flatMap((glob) => [glob, glob.replaceAll(/(?<=[^/*])\*{2,}|\*{2,}(?=[^/*])/g, "{*,*/**/*}")])
      .flatMap(expandBraces)
  );
}

function anchor(glob: string): string {
  const rooted = glob.slice(0, -1).includes("/") ? glob : `**/${glob}`;
  // A last name without wildcards may be a folder's, and then stands for all that is in it.
  return /[*?][^/]*$/.test(rooted) ? rooted : `${rooted}/**`;
}

/** Whether a name can fit both a part of a pattern and a shell's wildcards, judged by how they start and end. */
function mayCoincide(glob: string, shellGlob: string): boolean {
  if (!WILDCARD.test(shellGlob)) return false;
  // A shell's wildcard matches no leading dot.
  if (glob.startsWith(".") && !shellGlob.startsWith(".")) return false;
  const [ours, theirs] = [glob, shellGlob].map((each) => each.split(WILDCARD)) as [string[], string[]];
  const agree = (a: string, b: string, side: "startsWith" | "endsWith"): boolean =>
    a[side](b) || (ours.length > 1 && b[side](a));
  return agree(ours[0]!, theirs[0]!, "startsWith") && agree(ours.at(-1)!, theirs.at(-1)!, "endsWith");
}

/** The names from the root down. A Windows drive counts as the first. */
function namesOf(path: string, directory: string): string[] {
  const slashed = path.normalize().replaceAll("\\", "/");
  return split(posix.resolve(WINDOWS_ROOT.test(path) ? "/" : directory, slashed));
}

const split = (path: string): string[] => path.split("/").filter(Boolean);

const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
