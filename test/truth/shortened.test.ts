import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Call } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { App, call, Chat, PROJECT, read, run, text } from "../kernel/chat.ts";
import { decode, textOf } from "./decoder.ts";

/** The only lines of these sessions that may change, with what they say. */
const DECORATED = new Map([
  ["\x1b[32m✓\x1b[39m adds an item \x1b[2m3ms\x1b[22m", "✓ adds an item 3ms"],
  ["Fetching 10%\rFetching 60%\rFetching 100%", "Fetching 100%"],
]);
const meaningOf = (result: string) =>
  result
    .split("\n")
    .map((line) => DECORATED.get(line) ?? line)
    .join("\n")
    // The handle takes the place of a final empty line.
    .replace(/\n+$/, "");

/** Checks each request of a session against the originals, and returns the results of the last one. */
async function play(steps: readonly (Call | Call[] | "pause")[], app = newApp()) {
  const chat = new Chat(app);
  let sent = await chat.say("Start.");
  for (const step of steps) {
    sent = await (step === "pause" ? chat.resume() : chat.step(...[step].flat()));
    const rest = [...sent.calls];
    const decoded = decode(
      chat.messages.map(({ calls }) => rest.splice(0, calls.length)),
      PROJECT,
    );
    for (const [at, { result }] of chat.messages.flatMap(({ calls }) => calls).entries()) {
      if (decoded[at]) expect(meaningOf(textOf(decoded[at], result))).toBe(meaningOf(result));
    }
  }
  expect(sent.results.join()).not.toMatch(/\p{Surrogate}|\uFFFD/u);
  expect(app.problems).toEqual([]);
  return sent.results;
}

const newApp = () => new App({ strategies: BUILT_IN_STRATEGIES });
const write = (filePath: string, content: string) => call("write", { filePath, content }, "Wrote the file.");
const edit = (filePath: string, oldString: string, newString: string) =>
  call("edit", { filePath, oldString, newString }, "Edited the file.");
const signed = (sign: string, content: string) => content.replace(/^/gm, sign);
const nl = (content: string) =>
  content
    .split("\n")
    .map((line, at) => `${String(at + 1).padStart(6)}\t${line}`)
    .join("\n");
const patch = (...parts: string[]) =>
  call("apply_patch", { patchText: ["*** Begin Patch", ...parts, "*** End Patch"].join("\n") }, "Done.");
const added = (file: string, content: string) => `*** Add File: ${file}\n${signed("+", content)}`;

const [A, B] = [text("a", 20), text("b", 20)];
const [SMALL_A, SMALL_B] = [text("a", 7), text("b", 7)];
const LONG_FOLDER = "packages/".repeat(10);

test.each<[string, (last: string) => (Call | Call[])[], string[]]>([
  ["a poll", (last) => [A, B, last].map((output) => run("kubectl get pods", {}, output)), [A, B]],
  [
    "a poll with results too small for a handle",
    (last) => [SMALL_A, SMALL_B, last].map((output) => run("kubectl get pods", {}, output)),
    [SMALL_A, SMALL_B],
  ],
  ["a read after two writes", (last) => [write("a.ts", A), write("a.ts", B), read("a.ts", {}, last)], [A, B]],
  [
    "a read after writes whose labels are cut alike",
    (last) => [write(`${LONG_FOLDER}a.ts`, A), write(`${LONG_FOLDER}b.ts`, B), read("c.ts", {}, last)],
    [A, B],
  ],
  [
    "a read after a patch of one file and a patch of two",
    (last) => [patch(added("a.ts", A)), patch(added("b.ts", "b"), added("a.ts", B)), read("a.ts", {}, last)],
    [A, B],
  ],
  [
    "a read after a patch of two files",
    (last) => [patch(added("a.ts", A), added("b.ts", B)), read("c.ts", {}, last)],
    [A, B],
  ],
  [
    "a run after a line that its target has twice",
    (last) => [run("report", {}, `Section\n${A}\nSection\n${B}`), run("report -1", {}, `Section\n${last}`)],
    [A, B],
  ],
  [
    "a read after two numbered files in one result",
    (last) => [run("nl -ba a.ts; nl -ba b.ts", {}, `${nl(A)}\n${nl(B)}`), read("c.ts", {}, last)],
    [A, B],
  ],
  [
    "white space at the ends of lines",
    (last) => [run("report", {}, A), run("report -1", {}, last)],
    [A, A.replaceAll("\n", "\r\n"), A.replaceAll("\n", " \n")],
  ],
])("%s has one reading, and is still shortened", async (_, session, versions) => {
  const app = newApp();
  const requests = [];
  for (const version of versions) requests.push((await play(session(version), app)).join("\n"));
  expect(new Set(requests).size).toBe(versions.length);
  expect(requests.join()).toContain(": see ");
});

test("a result goes by its label only if no later call begins with that label", async () => {
  const pods = run("kubectl get pods", {}, SMALL_A);
  expect((await play([pods, run("pwd", {}, "/"), pods]))[2]).toContain(
    "the last bash kubectl get pods above",
  );
  expect((await play([pods, run("kubectl get pods -A", {}, SMALL_B), pods]))[2]).toBe(SMALL_A);
});

test("a write cannot be named from a step that writes the file again", async () => {
  const results = await play([write("a.ts", A), [read("a.ts", {}, A), write("a.ts", B)]]);
  expect(results[1]).toContain(read("a.ts", {}, A).result);
});

test("the line that a count repeats is never behind a pointer", async () => {
  const warning = "\nwarning: this call is deprecated and will be removed";
  const [, second] = await play([run("make", {}, A + warning), run("make -k", {}, A + warning.repeat(30))]);
  expect(second).toContain(`see #1]${warning}\n[dcp the line above, 29 more times]`);
});

test("every result of a generated session can be rebuilt from each request", async () => {
  const awkward = fc.constantFrom(
    ...[
      "",
      "}",
      "Section",
      "Section ",
      "Section\r",
      "  Section",
      "+Section",
      "3: Section",
      "     3\tSection",
    ],
    ...["a\tb  cde", "a b cde", "`quoted` text", "see: #1] 🙂 word", `${"long ".repeat(22)}🙂`, "1,2\r3,4\r"],
    ...[
      "\x1b[31m10\x1b[m\x1b[32m50\x1b[m",
      "[8/30] t7.sql ERR 42\r[9/30] t8.sql",
      "same row, again\n".repeat(12),
    ],
    ...[`${"x".repeat(27)}🙂 and then some more`, `${"x".repeat(27)}🙂 and then something else`],
    ...DECORATED.keys(),
    ...DECORATED.values(),
  );
  const pool = text("shared", 36).split("\n");
  const stretch = fc
    .tuple(fc.constantFrom(0, 4, 12, 20), fc.constantFrom(7, 12, 16))
    .map(([from, length]) => pool.slice(from, from + length).join("\n"));
  const content = fc
    .array(fc.oneof(stretch, stretch, awkward), { minLength: 1, maxLength: 6 })
    .map((parts) => parts.join("\n"));
  const file = fc.constantFrom("a.ts", "b.ts", `${LONG_FOLDER}a.ts`, `${LONG_FOLDER}b.ts`);
  const makers: ((file: string, a: string, b: string) => Call)[] = [
    (file, a) => read(file, {}, a),
    (file, a) => write(file, a),
    (file, a, b) => edit(file, b, a),
    (file, a, b) => patch(added(file, a), added("c.ts", b)),
    (file, a, b) => patch(`*** Update File: ${file}\n@@`, signed("+", a), " kept", signed("-", b), "+last"),
    (file, a) => run(`cat ${file}`, {}, a),
    (file, a) => run(`nl -ba ${file}`, {}, nl(a)),
    (file, a, b) => run(`nl -ba ${file}; nl -ba c.ts`, {}, `${nl(a)}\n${nl(b)}`),
    (file, a) => run(`git diff ${file}`, {}, signed("+", a)),
    (_, a) => run("npm test", {}, a),
    (_, a) => ({ ...run("npm test -w b", {}, `${a}\nerror: no such symbol`), exitCode: 1 }),
  ];
  // Few texts for each session, so that they meet again.
  const session = fc.array(content, { minLength: 3, maxLength: 3 }).chain((texts) => {
    const some = fc.constantFrom(...texts);
    const made = fc
      .tuple(fc.constantFrom(...makers), file, some, some)
      .map(([make, ...rest]) => make(...rest));
    const step = fc.array(made, { minLength: 1, maxLength: 3 });
    const pause = fc.constant("pause" as const);
    return fc.array(fc.oneof({ weight: 9, arbitrary: step }, { weight: 1, arbitrary: pause }), {
      minLength: 6,
      maxLength: 10,
    });
  });

  const app = newApp();
  let seen = "";
  await fc.assert(
    fc.property(session, async (steps) => void (seen += (await play(steps, app)).join("\n"))),
    { numRuns: 150, seed: Number(process.env.SEED ?? 1) },
  );
  const forms = [
    /same result as/,
    /\d shown already:/,
    /same as lines/,
    /same as all of/,
    /` to `.*`: see #/,
  ];
  for (const form of [...forms, /…` to /, / in patchText: see the last/])
    expect(form.test(seen), `${form}`).toBe(true);
});
