import { describe, expect, test } from "vitest";
import { LINES, read, sourceFile, TOO_LONG, useHost } from "./support/index.ts";
import { taskFiles, tasks, work } from "./support/workload.ts";

const SMALL = "claude-haiku-4-5";
const limit = { context: 40_000, output: 4_000 };
const files = taskFiles(8);
const withoutPruning = { enabled: false };
const withoutCompaction = { compaction: { auto: false } };

describe.each(LINES)("near the end of the window on OpenCode %i", (line) => {
  const host = useHost(line, { models: { [SMALL]: { limit } } });

  test("a session that compacts without us goes on with us", async () => {
    const unpruned = await host.session({ files, model: SMALL, dcp: withoutPruning });
    await work(unpruned, 8, { mayOverflow: true });
    expect(unpruned.compactions).not.toHaveLength(0);

    const session = await host.session({ files, model: SMALL });
    await work(session, 8);
    expect(session.compactions).toHaveLength(0);
    expect(session.lastRequest.prompts).toEqual([1, 2, 3, 4, 5, 6, 7, 8].map((n) => `Do task ${n}`));
  });

  test("with compaction off, a turn that would overflow goes on", async () => {
    const session = await host.session({ files, model: SMALL, config: withoutCompaction });
    await session.prompt("Do every task", tasks(8));
    expect(session.lastRequest.results.at(-1)).toContain("build 8: compiled unit 200 ");
  });

  describe("after a switch to a model with a smaller window", () => {
    async function outgrowSmallWindow(options: object) {
      const names = ["a", "b", "c", "d", "e"];
      const large = Object.fromEntries(names.map((name) => [name, sourceFile(name, 420)]));
      const session = await host.session({ files: large, ...options });
      await session.prompt(
        "Read it all",
        names.map((name) => read(name)),
      );
      expect(session.lastRequest.tokens).toBeGreaterThan(limit.context);
      return session;
    }

    test("the first request is too long without us", async () => {
      const session = await outgrowSmallWindow({ config: withoutCompaction, dcp: withoutPruning });
      const [first] = await session.prompt("Go on", [], { model: SMALL, mayOverflow: true });
      expect(first.refusal).toContain(TOO_LONG);
    });

    test("the first request already fits, with room for the answer", async () => {
      const session = await outgrowSmallWindow({ config: withoutCompaction });
      const [first] = await session.prompt("Go on", [], { model: SMALL });
      expect(first.tokens).toBeLessThanOrEqual(limit.context - limit.output);
      expect(first.prompts).toEqual(["Read it all", "Go on"]);
    });

    // Both hosts compare the last reported usage with the new window before any plugin sees the request.
    test("the request for the host's summary fits too", async () => {
      const session = await outgrowSmallWindow({});
      await session.prompt("Go on", [], { model: SMALL });
      expect(session.compactions.map(({ model, refusal }) => [model, refusal])).toEqual([[SMALL, undefined]]);
    });
  });
});
