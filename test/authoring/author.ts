/** What an author does in a folder of their own, where dcp-kernel is installed. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, writeFiles } from "../e2e/support/files.ts";
import { run } from "../e2e/support/package/checkout.ts";

/** The guide's code blocks that name a file, by that name. */
export const GUIDE: Record<string, string> = Object.fromEntries(
  [
    ...readFileSync(join(CHECKOUT, "docs/writing-strategies.md"), "utf8").matchAll(
      /^```\w+ file=(\S+)\n([^]*?)^```/gm,
    ),
  ].map(([, name, code]) => [name, code]),
);

export const node = (args: string[], cwd: string) =>
  run(process.execPath, args, cwd, { ...process.env, NO_COLOR: "1" });

/** Uses each entry, and one wrong use shows that its types are not `any`. */
const CONSUMER = `
  import { createKernel } from "dcp-kernel/kernel";
  import { DEFAULT_STRATEGIES, stale } from "dcp-kernel/strategies";
  import type { Proposal, Strategy } from "dcp-kernel/strategy";
  import { read, testStrategy, type Outcome } from "dcp-kernel/testing";
  declare const strategy: Strategy<{ steps: number }>;
  export const outcome: Promise<Outcome> = testStrategy(strategy, [read("a", "b")], { options: { steps: 1 } });
  testStrategy(strategy, [], { alongside: [...DEFAULT_STRATEGIES, stale] });
  // @ts-expect-error
  testStrategy(stale, [], { options: { fileSteps: "1" } });
  // @ts-expect-error
  testStrategy(strategy, [], { options: { steps: "1" } });
  // @ts-expect-error
  export const proposal: Proposal = { action: "delete", call: "a", reason: "b" };
  // @ts-expect-error
  createKernel({});`;

/** Checks `files` and a user of every entry, as strictly as anyone might. Returns the files that it read. */
export async function typecheck(folder: string, files: string[], options = {}) {
  const compilerOptions = {
    module: "NodeNext",
    target: "ES2022",
    types: [],
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    noPropertyAccessFromIndexSignature: true,
    noUnusedLocals: true,
    erasableSyntaxOnly: true,
    allowJs: true,
    noEmit: true,
    skipDefaultLibCheck: true,
    ...options,
  };
  writeFiles(folder, {
    "consumer.mts": CONSUMER,
    "tsconfig.json": { compilerOptions, files: ["consumer.mts", ...files] },
  });
  return (
    await node([join(CHECKOUT, "node_modules/@typescript/native/bin/tsc"), "--listFiles"], folder)
  ).split("\n");
}
