/** Strategies that misbehave, for the tests on Node and those in the real hosts. */
import { esm } from "./project-files.ts";

export const NOISE = "NOISE-FROM-A-STRATEGY";

const proposing = (body: string) => `propose(snapshot, options) { const { calls } = snapshot; ${body} }`;

/** The body of `propose`, and what the notice says. */
export const FAILING: Record<string, [body: string, cause: RegExp]> = {
  throws: ['throw new Error("\\x1b[2Jno\\nluck");', /failed: no luck \(throws\.mjs:1\)/],
  throwsNoError: ["throw Object.create(null);", /failed/],
  recurses: ["return [...this.propose(snapshot, options)];", /call stack/],
  loops: ["for (;;);", /ran for more than/],
  loopsInPromises: [
    "const again = () => void Promise.resolve().then(again); again(); return [];",
    /ran for more than/,
  ],
  exits: ["process.exit(3);", /exit/],
  startsTimer: ['setTimeout(() => { throw new Error("late"); }); return [];', /must not start a timer/],
  rejects: ['return Promise.reject(new Error("late"));', /not a promise/],
  returnsNothing: ["", /must return a list/],
  returnsJunk: ["return [null];", /proposal: /],
  returnsMillions: ["return new Array(1e9);", /proposals per call/],
  namesNoCall: ['return [{ action: "remove", call: "none", reason: "x" }];', /no call has the id "none"/],
  passesTheEnd: [
    'return [{ action: "shorten", call: calls[0].id, reason: "x", gaps: [{ start: 0, end: 1e6, note: "x" }] }];',
    /is not a range/,
  ],
  changesCall: ['calls[0].facts.kind = "other"; return [];', /read.?only/],
};

export const failing = (name: string) => esm(name, proposing(FAILING[name][0]));

/** Prints in many ways, at import and in each request, and leaves timers and rejections behind. */
export const noisy = `
  import fs from "node:fs";
  import { Console } from "node:console";
  import { stdout } from "node:process";
  function print() {
    for (const method of ["log", "error", "warn", "info", "debug", "trace", "table", "dir", "write"]) console[method]?.("${NOISE} " + method);
    process.stdout.write("${NOISE} stdout\\n");
    process.stderr.write("${NOISE} stderr\\n");
    stdout.write("${NOISE} imported stdout\\n");
    new Console(process.stdout).log("${NOISE} Console");
    process.emitWarning("${NOISE} warning");
    fs.writeSync(1, "${NOISE} writeSync\\n");
    fs.write(2, "${NOISE} write\\n", () => {});
    Promise.reject(new Error("${NOISE} rejection"));
    queueMicrotask(() => { throw new Error("${NOISE} microtask"); });
  }
  print();
  setTimeout(() => { throw new Error("${NOISE} timer"); });
  await new Promise((resolve) => setTimeout(resolve, 5));
  setInterval(() => { for (;;); }, 1);
  ${esm(
    "noisy",
    proposing(`print();
      return calls.filter(({ fresh, facts }) => fresh && facts.kind === "command").map(({ id, lines }) =>
        ({ action: "shorten", call: id, reason: "x", gaps: [{ start: 0, end: lines.length, note: "noisy ran" }] }));`),
  )}`;
