// @ts-check

/** @type {import("dcp-kernel/strategy").Strategy<{ prefix: string, minLines: number }>} */
export default {
  apiVersion: 1,
  name: "myStrategy",
  description: "Folds runs of warnings out of command output.",
  optionsSchema: {
    type: "object",
    properties: {
      prefix: { type: "string", default: "npm warn ", description: "How a line that may go starts." },
      minLines: { type: "integer", minimum: 1, default: 3, description: "The shortest run to fold." },
    },
  },
  propose: ({ calls }, { prefix, minLines }) =>
    calls
      // Only a result that has never been sent can be shortened, and that costs no cache.
      .filter((call) => call.fresh && call.facts.kind === "command")
      .flatMap((call) => {
        const gaps = runsOf(call.lines, prefix)
          .filter(({ start, end }) => end - start >= minLines)
          .map(({ start, end }) => ({ start, end, note: `${end - start} warnings` }));
        return gaps.length > 0 ? [{ action: "shorten", call: call.id, reason: "warnings", gaps }] : [];
      }),
};

/**
 * The ranges of neighbouring lines that start with `prefix`.
 * @param {readonly string[]} lines
 * @param {string} prefix
 */
function runsOf(lines, prefix) {
  /** @type {{ start: number, end: number }[]} */
  const runs = [];
  for (const [index, line] of lines.entries()) {
    if (!line.startsWith(prefix)) continue;
    const last = runs.at(-1);
    if (last?.end === index) last.end++;
    else runs.push({ start: index, end: index + 1 });
  }
  return runs;
}
