/** The first match in a line. Both count from 0. */
export interface Match {
  readonly line: number;
  readonly column: number;
}

/** Runs in a worker, which can be ended if the pattern backtracks without end. */
export function findMatches({ lines, pattern }: { lines: readonly string[]; pattern: string }): Match[] {
  const expression = new RegExp(pattern, "i");
  return lines.flatMap((text, line) => {
    const column = text.search(expression);
    return column < 0 ? [] : [{ line, column }];
  });
}
