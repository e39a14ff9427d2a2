import { describe, expect, test } from "vitest";
import {
  BOUND_OPUS,
  cacheBreaks,
  edit,
  GPT,
  LINES,
  read,
  shell,
  subagent,
  SUMMARY,
  think,
  useHost,
  write,
} from "../index.ts";

describe.each(LINES)("the harness drives OpenCode %i without the plugin", (line) => {
  const host = useHost(line, { plugin: false });

  test.each([BOUND_OPUS, GPT])("through tool calls and a subagent on %s", async (model) => {
    const session = await host.session({ model });
    const requests = await session.prompt("Go", [
      [think("First a file."), "Writing.", write("a.txt", "old")],
      edit("a.txt", "old", "new"),
      [think("Now check it."), read("a.txt"), shell("echo checked")],
      subagent("Look at a.txt", [read("a.txt")]),
    ]);

    expect(session.lastRequest.results.slice(2, 4)).toEqual([expect.stringContaining("1: new"), "checked\n"]);
    expect(await session.storedResults()).toEqual(session.lastRequest.results);
    expect(cacheBreaks(requests)).toEqual([]);
    expect(requests[1].usage.cacheRead).toBe(requests[0].tokens);
    const [child] = await session.subagents();
    expect(child.lastRequest.results).toEqual([expect.stringContaining("1: new")]);
  });

  test("through fork, undo, compaction and restart", async () => {
    const session = await host.session();
    await session.prompt("First");
    await session.prompt("Second");

    const [forked] = await (await session.fork("Second")).prompt("Forked");
    expect(forked.texts("user")).toEqual(["First", "Forked"]);

    await session.revert();
    const [undone] = await session.prompt("Third");
    expect(undone.texts("user")).toEqual(["First", "Third"]);

    await session.compact();
    await host.restart();
    const [resumed] = await session.prompt("Fourth");
    expect(session.compactions).toHaveLength(1);
    expect(resumed.text).toContain(SUMMARY);
  });
});
