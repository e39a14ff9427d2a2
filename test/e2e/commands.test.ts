import { describe, expect, test } from "vitest";
import { cacheBreaks, call, LINES, read, shell, sourceFile, useHost, type Session } from "./support/index.ts";

const files = { "a.ts": sourceFile("a"), "b.ts": sourceFile("b", 300), "c.ts": sourceFile("c") };
const whole = ({ lastRequest }: Session) => lastRequest.results.map((result) => result.includes("compute"));

describe.each(LINES)("on OpenCode %i", (line) => {
  const host = useHost(line);

  async function afterTurn(dcp?: object) {
    const session = await host.session({ files, dcp });
    await session.prompt("Go", [read("a.ts"), read("b.ts")]);
    return session;
  }

  describe("commands", () => {
    test("reports call no model and never reach it", async () => {
      const session = await afterTurn();
      const { usage } = session.lastRequest;
      expect(await session.command("/dcp")).toMatch(/^Pruning is active\.\nCache rules \(Claude\)/);
      expect(await session.command("/dcp stats")).toMatch(/Cache hit rate +\d+% .*\nRequests +3 /);
      expect(await session.command("/dcp list")).toBe("Nothing is pruned or waiting.");
      expect(await session.command("/dcp sweep none")).toContain("whole number");
      const context = await session.command("/dcp context");
      expect(session.requests).toHaveLength(3);

      const bars = [...context.matchAll(/[█░] +([\d,]+)/g)].map(([, tokens]) =>
        Number(tokens.replace(",", "")),
      );
      const total = Object.values<number>(usage).reduce((a, b) => a + b);
      expect(bars.reduce((a, b) => a + b)).toBe(total);
      expect(context).toMatch(/warm[^]*#2 .* read b.ts\n#1 .* read a.ts$/);

      const [next] = await session.prompt("Go on");
      expect(next.texts("user")).toEqual(["Go", "Go on"]);
      expect(cacheBreaks(session.requests)).toEqual([]);
    });

    test("sweep, list and restore, with a report between the prompt and the sweep", async () => {
      const session = await afterTurn();
      await session.command("/dcp stats");
      expect(await session.command("/dcp sweep")).toMatch(/^Swept 2 results[^]*cache rewrite/);
      await session.prompt("Go on");
      expect(whole(session)).toEqual([false, false]);
      expect(await session.command("/dcp list")).toMatch(
        /^Pruned: 2 results.*\n#1 .* read a.ts +swept by the user/,
      );

      expect(await session.command("/dcp restore 1")).toContain("Restored #1");
      await session.prompt("Go on");
      expect(whole(session)).toEqual([true, false]);
      await session.command("/dcp restore all");
      await session.prompt("Go on");
      expect(session.lastRequest.results).toEqual(await session.storedResults());
    });

    test("the result of a failed command is swept and listed like any other", async () => {
      const session = await host.session({ files });
      await session.prompt("Go", [shell("cat a.ts; exit 1")]);
      await session.command("/dcp sweep");
      await session.prompt("Go on");
      expect(session.lastRequest.results[0]).toMatch(/^\[dcp #1 failed.*swept by the user/m);
      expect(await session.command("/dcp list")).toMatch(/^Pruned: 1 result/);
    });

    // OpenCode 1 is asked for its newest 50 messages only.
    test.runIf(line === 1)("commands see all of a history that is longer than what they fetch", async () => {
      const session = await afterTurn({ manualMode: { enabled: true } });
      await session.prompt(
        "More",
        Array.from({ length: 50 }, () => call("todowrite", { todos: [] })),
      );
      await session.prompt("Last", [read("c.ts")]);
      const largest = async () => (await session.command("/dcp context")).match(/read \w\.ts/g)?.sort();
      expect(await largest()).toEqual(["read a.ts", "read b.ts", "read c.ts"]);

      await session.compact();
      expect((await largest()) ?? []).not.toContain("read a.ts");
    });

    test("a pin holds against the model until it is lifted", async () => {
      const session = await afterTurn();
      await session.command("/dcp pin 2");
      await session.prompt("Go on", [call("discard", { ids: ["2"] })]);
      expect(session.lastRequest.results[2]).toBe("Skipped #2: pinned.");
      await session.command("/dcp unpin 2");
      expect(await session.command("/dcp sweep 2")).toContain("Swept 1 result");
    });

    test("manual mode leaves a repeated read whole", async () => {
      const session = await afterTurn();
      await session.command("/dcp manual on");
      await session.prompt("Again", [read("a.ts")]);
      await session.command("/dcp manual off");
      await session.prompt("Again", [read("b.ts")]);
      expect(whole(session).slice(2)).toEqual([true, false]);
    });

    test("compress asks the model, whose extract then applies at once", async () => {
      const session = await afterTurn();
      await session.command("/dcp compress the constants", [
        call("extract", { ids: ["1"], distillation: ["Noted."] }),
      ]);
      expect(session.lastRequest.texts("user").at(-1)).toMatch(/extract.*Focus: the constants$/);
      expect(whole(session)).toEqual([false, true, false]);
    });

    test("a command typed during a turn takes effect in it and does not end it", async () => {
      const session = await host.session({ files });
      const sweepMeanwhile = async () => {
        const { id, api } = session;
        if (line === 1) await session.command("/dcp sweep");
        else await api("POST", `/api/session/${id}/command`, { name: "dcp", text: "sweep" });
        return read("b.ts");
      };
      const requests = await session.prompt("Go", [read("a.ts"), sweepMeanwhile, read("c.ts")]);

      expect(requests).toHaveLength(4);
      expect(whole(session)).toEqual([false, true, true]);
      await expect.poll(() => session.notices()).toEqual([expect.stringContaining("Swept 1 result")]);
    });

    test.each([
      ["a compaction", (session: Session) => session.compact()],
      ["a redo", (session: Session) => session.revert().then(() => session.redo())],
    ])("an answer starts no turn at %s", async (_, act) => {
      const session = await afterTurn();
      await session.command("/dcp list");
      await act(session);
      expect(session.requests).toHaveLength(3);

      const [next] = await session.prompt("Go on");
      expect(next.texts("user").at(-1)).toBe("Go on");
      expect(session.requests).toHaveLength(4);
    });

    test("a command is the first thing after a restart, and acts on its own session", async () => {
      const session = await afterTurn();
      const other = await host.session({ directory: session.directory });
      await other.prompt("Go", [read("c.ts")]);
      await host.restart();

      expect(await session.command("/dcp sweep 1")).toContain("read b.ts");
      expect(await other.command("/dcp list")).toBe("Nothing is pruned or waiting.");
      await session.prompt("Go on");
      expect(whole(session)).toEqual([true, false]);
    });
  });

  describe("notifications", () => {
    const script = [read("a.ts"), read("a.ts"), read("b.ts"), call("discard", { ids: ["3"] }), read("c.ts")];

    test("a prune is a toast by default, which also sums up the shortenings so far", async () => {
      const session = await host.session({ files });
      await session.prompt("Go", script);
      await expect
        .poll(() => host.toasts.at(-1))
        .toMatch(
          /^DCP pruned 1 result.*\nWhy now: .*\nDiscarded:\n +#3 .* read b.ts\nDCP shortened 1 new result/,
        );
      expect(await session.notices()).toEqual([]);
    });

    test("a chat notice waits for the turn's end, starts no turn and enters no request", async () => {
      const session = await host.session({
        files,
        dcp: { pruneNotification: "minimal", pruneNotificationType: "chat" },
      });
      let meanwhile;
      const look = async () => ((meanwhile = await session.notices()), "Done.");
      const requests = await session.prompt("Go", [...script, look]);
      await expect.poll(() => session.notices()).toEqual([expect.stringMatching(/^DCP pruned 1 result/)]);
      expect(meanwhile).toEqual([]);

      const [next] = await session.prompt("Go on");
      expect(session.requests).toHaveLength(requests.length + 1);
      expect(next.texts("user")).toEqual(["Go", "Go on"]);
    });
  });
});
