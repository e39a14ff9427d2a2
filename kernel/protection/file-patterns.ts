import { homedir } from "node:os";
import { posix } from "node:path";
import { expandBraces, matchSegment } from "../config/globs.ts";

const ANY_FOLDERS = "**";
const WILDCARD = /[*?]|\[[^[\]]*\]/;
const WINDOWS_ROOT = /^([a-z]:|\\\\)/i;

/** One part of a pattern, between slashes. */
type Step = typeof ANY_FOLDERS | { readonly glob: string; readonly matches: (name: string) => boolean };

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
  const globs = compile([...new Set(patterns.flatMap(readingsOf))], ignoreCase);
  if (globs.length === 0) return () => false;

  const matches = (path: string, isGlob: boolean): boolean => {
    const names = namesOf(path, `/${base.join("/")}`);
    const starts = [0];
    for (const [index, name] of base.entries()) {
      if (fold(name) !== fold(names[index])) break;
      starts.push(index + 1);
    }
    return globs.some((steps) => walk(steps, names, starts, isGlob));
  };
  return (path, options) =>
    options?.isGlob ? expandBraces(path).some((each) => matches(each, true)) : matches(path, false);
}

/** Each plain glob that the user may mean. Protecting a file too many costs less than missing one. */
function readingsOf(pattern: string): string[] {
  const typed = pattern
    .trim()
    .normalize()
    .replace(/^~(?=[\\/])/, homedir);
  if (typed === "") return [];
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

function compile(globs: readonly string[], ignoreCase: boolean): Step[][] {
  const steps = new Map<string, Step>([[ANY_FOLDERS, ANY_FOLDERS]]);
  const stepOf = (part: string): Step => {
    const step = steps.get(part) ?? { glob: part, matches: matchSegment(part, ignoreCase) };
    steps.set(part, step);
    return step;
  };
  // Leading `..` parts fall away here: the folders above are starting points anyway.
  return globs.map((glob) => split(posix.normalize(`/${glob}`)).map(stepOf));
}

/** Follows all ways through the path at once, so that no pattern makes it backtrack. */
function walk(
  steps: readonly Step[],
  names: readonly string[],
  starts: readonly number[],
  isGlob: boolean,
): boolean {
  const anyFrom = isGlob && names.includes(ANY_FOLDERS) ? names.indexOf(ANY_FOLDERS) : Infinity;
  let positions = starts;
  for (const step of steps) {
    const [first] = positions;
    if (first === undefined) return false;
    if (step === ANY_FOLDERS) {
      positions = Array.from({ length: names.length - first + 1 }, (_, skipped) => first + skipped);
      continue;
    }
    // Below a `**` of its own, the path can be anywhere.
    if (positions.includes(anyFrom)) return true;
    const fits = (name: string): boolean => step.matches(name) || (isGlob && mayCoincide(step.glob, name));
    positions = positions.filter((at) => at < names.length && fits(names[at] ?? "")).map((at) => at + 1);
  }
  return positions.at(-1) === names.length;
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

function split(path: string): string[] {
  return path.split("/").filter(Boolean);
}
