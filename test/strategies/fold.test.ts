import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  command,
  edit,
  idle,
  lines,
  pause,
  read,
  say,
  testStrategy,
  user,
  write,
  type Step,
} from "../../host-shared/testing.ts";
import fold from "../../strategies/fold.ts";

const bulk = () => command("make docs", lines(300, "log"));

/** The digest after these steps have been folded. */
async function digestOf(steps: Step[], settings = {}) {
  const { notes } = await testStrategy(
    fold,
    [user("Go."), bulk(), ...steps, say("Done."), user("More."), idle(8), pause(), user("On.")],
    settings,
  );
  return notes.at(-1) ?? "";
}

/** The sections on files, each with its lines. */
const viewsIn = (digest: string) =>
  [...digest.matchAll(/^\[dcp ((?:All|Lines|A part|Another part).*)\]((?:\n\| .*)*)/gm)].map(
    ([, title, quoted]) => ({
      title: title!,
      lines: quoted!.split("\n| ").slice(1),
    }),
  );

test("each call has a line with its handle and outcome", async () => {
  const digest = await digestOf([
    command("npm test", `${lines(30)}\nError: expected 3\nTests: 1 failed, 11 passed`, { exitCode: 1 }),
    edit("a.ts", "x", "y", { error: "oldString not found" }),
    command("npm test", `${lines(30)}\nTests: 12 passed`),
    command("git status --short", ""),
  ]);
  expect(digest.match(/^\| #[2-5] (shell|edit) .*/gm)).toEqual([
    "| #2 shell npm test → failed: Tests: 1 failed, 11 passed",
    "| #3 edit a.ts → failed: oldString not found",
    "| #4 shell npm test → Tests: 12 passed",
    "| #5 shell git status --short → no output",
  ]);
});

test("a long command's line gives up its upper folders before its words", async () => {
  const folder = "/home/user/workspaces/project/packages/coding-agent/src/modes/interactive";
  const digest = await digestOf([
    command(`cd ${folder} && npm run check`, lines(30)),
    command(`cd ${folder} && echo ${"👨‍👩‍👧".repeat(40)}`, lines(30)),
  ]);
  expect(digest).toContain("| #2 shell cd …/modes/interactive && npm run check");
  expect(digest).toMatch(/^\| #3 shell cd …\/modes\/interactive && echo (👨‍👩‍👧)+…$/mu);
});

test("the digest stays within a share of the window, and the oldest lines go", async () => {
  const steps = Array.from({ length: 60 }, (_, n) => write(`src/module${n}.ts`, lines(60, `someName${n}`)));
  const digest = await digestOf([steps.slice(0, 30), steps.slice(30)], { limit: 20_000 });
  expect(digest.length / 3.6).toBeLessThan(0.35 * 20_000);
  expect([digest.includes("#2 write"), digest.includes("#61 write")]).toEqual([false, true]);
});

test("in a small window, files get a smaller share of it", async () => {
  const steps = Array.from({ length: 120 }, (_, n) => write(`src/module${n}.ts`, lines(60, `topic${n}`)));
  const shareOf = async (limit: number) => (await digestOf([steps], { limit })).length / limit;
  expect((await shareOf(40_000)) / (await shareOf(80_000))).toBeCloseTo(0.62, 1);
});

test("files that were only read get less room than edited ones", async () => {
  const carried = async (build: typeof write) => {
    const steps = Array.from({ length: 30 }, (_, n) => build(`m${n}.ts`, lines(30, `topic${n}`)));
    return viewsIn(await digestOf([steps], { limit: 20_000 })).length;
  };
  const [onlyRead, written] = [await carried(read), await carried(write)];
  expect(onlyRead).toBeGreaterThan(0);
  expect(onlyRead).toBeLessThan(0.7 * written);
});

test("a name is listed once, with the latest call that has it, unless a file shows it", async () => {
  const digest = await digestOf([
    command("grep -r Session vendor", `${lines(20)}\nNewUploadSession(ctx)\nparseHeader()`),
    command("grep -r Upload vendor", `${lines(20)}\nNewUploadSession(ctx)`),
    write("a.ts", "export function parseHeader() {}"),
  ]);
  expect(digest.match(/.*(NewUploadSession|parseHeader).*/g)).toEqual([
    "| #3 NewUploadSession",
    "| export function parseHeader() {}",
  ]);
});

describe("a file in use", () => {
  const file = lines(40);
  const changed = file.replace("line 7 of", "line seven of");
  const change = edit("a.ts", "line 7 of", "line seven of");

  test("is shown once, with its edits applied", async () => {
    expect(
      viewsIn(await digestOf([read("a.ts", file), change, read("a.ts", changed, { first: 5, last: 9 })])),
    ).toEqual([{ title: "All of /project/a.ts, with the edits up to here", lines: changed.split("\n") }]);
  });

  test("is marked after a command that changes it, until it is read again", async () => {
    const steps = [read("a.ts", file), change, command("sed -i s/line/row/ a.ts", "")];
    expect(viewsIn(await digestOf(steps))[0]!.title).toContain(
      "perhaps outdated: it may have had other changes by #4",
    );
    expect(viewsIn(await digestOf([...steps, read("a.ts", changed)]))[0]!.title).not.toContain("outdated");
  });

  test("is marked after a command that may change any file", async () => {
    for (const line of ["git checkout main", "git stash", "npm run format", "cargo fmt"]) {
      expect(
        viewsIn(await digestOf([read("a.ts", file), change, command(line, "")]))[0]!.title,
        line,
      ).toContain("outdated");
    }
    expect(
      viewsIn(await digestOf([read("a.ts", file), change, command("git status", "")]))[0]!.title,
    ).not.toContain("outdated");
  });

  test("goes when nobody has named it for long, and sooner if it was only read", async () => {
    const titles = viewsIn(await digestOf([read("a.ts", file), change, read("b.ts", file), idle(60)])).map(
      ({ title }) => title,
    );
    expect(titles).toEqual([expect.stringContaining("a.ts")]);
    expect(viewsIn(await digestOf([read("a.ts", file), change, idle(420)]))).toEqual([]);
  });

  test("that is too large is cut down to what was edited", async () => {
    const large = lines(2000);
    const [view, ...others] = viewsIn(
      await digestOf([read("a.ts", large), edit("a.ts", large.split("\n")[999]!, "const changed = true;")], {
        limit: 50_000,
      }),
    );
    expect([view!.title, view!.lines[10], others]).toEqual([
      expect.stringMatching(/^Lines 990-1010 of/),
      "const changed = true;",
      [],
    ]);
  });

  test("is true after any reads, edits and changes that we cannot follow", async () => {
    const action = fc.record({
      kind: fc.constantFrom("read", "read", "sed", "edit", "edit", "edit", "whole", "write", "format"),
      at: fc.nat(50),
      length: fc.integer({ min: 1, max: 25 }),
      added: fc.nat(4),
    });
    let checked = 0;
    const isTrue = fc.property(fc.array(action, { minLength: 3, maxLength: 12 }), async (actions) => {
      let serial = 0;
      const fresh = (count: number) =>
        Array.from({ length: count }, () => (++serial % 5 ? `const value${serial} = compute();` : "}"));
      let truth = fresh(80);
      const steps = actions.flatMap(({ kind, at, length, added }): Step[] => {
        const content = truth.join("\n");
        if (kind === "whole") return [read("a.ts", content)];
        if (kind === "read") return [read("a.ts", content, { first: at + 1, last: at + length })];
        if (kind === "sed")
          return [
            command(`sed -n ${at + 1},${at + length}p a.ts`, `${truth.slice(at, at + length).join("\n")}\n`),
          ];
        if (kind === "write") return [write("a.ts", (truth = fresh(80)).join("\n"))];
        if (kind === "format")
          return (truth = truth.toSpliced(at, 1, ...fresh(2))) && [command("prettier --write a.ts", "")];
        const before = truth.slice(at, at + 2 + (length % 3));
        const after = [`const edited${++serial} = true;`, ...fresh(added)];
        truth = truth.toSpliced(at, before.length, ...after);
        return [edit("a.ts", before.join("\n"), after.join("\n"))];
      });
      for (const view of viewsIn(await digestOf([steps.flat() as never])).filter(
        ({ title }) => !title.includes("outdated"),
      )) {
        const first = Number(/^Lines (\d+)/.exec(view.title)?.[1]);
        if (view.title.startsWith("All")) expect(view.lines).toEqual(truth);
        else if (first) expect(view.lines).toEqual(truth.slice(first - 1, first - 1 + view.lines.length));
        else expect(`\n${truth.join("\n")}\n`).toContain(`\n${view.lines.join("\n")}\n`);
        checked++;
      }
    });
    await fc.assert(isTrue, { numRuns: Number(process.env.STORIES ?? 80), seed: 1 });
    expect(checked).toBeGreaterThan(40);
  });
});

test("while the cache is warm, nothing is proposed that is far from repaying its rewrite", async () => {
  const steps = [
    user("Go."),
    bulk(),
    say("Done."),
    user("More."),
    bulk(),
    bulk(),
    bulk(),
    bulk(),
    user("On."),
  ];
  const foldsAt = async (rewriteFactor: number) =>
    (await testStrategy(fold, steps, { rewriteFactor })).notes.length;
  expect([await foldsAt(1.5), await foldsAt(50)]).toEqual([1, 0]);
});
