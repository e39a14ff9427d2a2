import picomatch from "picomatch";

export const MAX_GLOB_LENGTH = 1000;
export const MAX_ALTERNATIVES = 256;

const INNERMOST_BRACES = /(?<!\\)\{([^{},]*,[^{}]*)\}/;
/** Picomatch would read these as regular expression syntax, but they are ordinary in names: `app/(auth)`. */
const ORDINARY = /(?<!\\)[(){}|+"$]/g;
/** Put before glob and name, so that picomatch's rules for a leading `.` or `!` never apply. */
const LEAD = "_";

/** `*.{js,ts}` gives `*.js` and `*.ts`. Stops expanding once there are more than `MAX_ALTERNATIVES`. */
export function expandBraces(glob: string): string[] {
  const done: string[] = [];
  const pending = [glob];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const match = done.length + pending.length < MAX_ALTERNATIVES && INNERMOST_BRACES.exec(next);
    if (!match) {
      done.push(next);
      continue;
    }
    const [before, after] = [next.slice(0, match.index), next.slice(match.index + match[0].length)];
    pending.push(
      ...match[0]
        .slice(1, -1)
        .split(",")
        .map((choice) => before + choice + after),
    );
  }
  return done;
}

export function isWithinLimits(glob: string): boolean {
  return glob.length <= MAX_GLOB_LENGTH && expandBraces(glob).length <= MAX_ALTERNATIVES;
}

/**
 * Matches one name without slashes against a glob without braces. A single expression for `*a*a*a*b`
 * backtracks for minutes, so each star gets its own, which takes the shortest match.
 */
export function matchSegment(glob: string, ignoreCase: boolean): (name: string) => boolean {
  const pieces = glob
    .replaceAll(ORDINARY, "\\$&")
    .replaceAll(/\*+/g, "*")
    .split(/(?=\*)/);
  const expressions = pieces.map((piece, index) =>
    picomatch.makeRe(LEAD + piece, {
      contains: index < pieces.length - 1,
      flags: ignoreCase ? "iy" : "y",
      fastpaths: false,
      noextglob: true,
      posix: true,
      windows: false,
    }),
  );
  return (name) => {
    let rest = name;
    return expressions.every((expression) => {
      expression.lastIndex = 0;
      const matches = expression.test(LEAD + rest);
      rest = rest.slice(expression.lastIndex - LEAD.length);
      return matches;
    });
  };
}

/** Matches a tool's or model's name, in any case. A model's name may hold slashes, which `*` crosses. */
export function matchName(glob: string): (name: string) => boolean {
  const flatten = (text: string): string => text.replaceAll("/", "\u2215");
  const choices = expandBraces(flatten(glob.trim())).map((choice) => matchSegment(choice, true));
  return (name) => name === glob || choices.some((matches) => matches(flatten(name)));
}
