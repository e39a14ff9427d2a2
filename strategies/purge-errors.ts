import type { OmitArguments, Strategy, ToolCall } from "../kernel/strategy-api.ts";
import { memoize } from "./support/memoize.ts";

interface Options {
  readonly turns: number;
}

/** Shorter arguments, such as a path, cost little and tell the model what it was that failed. */
const BULKY_CHARACTERS = 200;

export default {
  apiVersion: 1,
  name: "purgeErrors",
  description: "Leaves out the bulky arguments of a failed call, and keeps the error.",
  runsAt: ["review"],
  optionsSchema: {
    type: "object",
    properties: {
      turns: {
        type: "number",
        minimum: 0,
        default: 4,
        description: "Model steps for which a failed call keeps its arguments.",
      },
    },
    additionalProperties: false,
  },
  propose: ({ calls }, { turns }) =>
    calls.flatMap((call): OmitArguments[] => {
      // A command that exits non-zero has still run, so its arguments say what happened.
      if (call.status !== "error" || call.fresh || call.age < turns) return [];
      const names = bulkyArguments(call).filter((name) => !call.shown.omittedArguments.includes(name));
      if (names.length === 0) return [];
      return [{ action: "omitArguments", call: call.id, names, reason: "failed", overdue: call.age - turns }];
    }),
} satisfies Strategy<Options>;

const bulkyArguments = memoize(({ input }: ToolCall): string[] =>
  Object.keys(input).filter((name) => JSON.stringify(input[name] ?? null).length >= BULKY_CHARACTERS),
);
