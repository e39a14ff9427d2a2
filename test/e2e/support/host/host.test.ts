import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  BOUND_OPUS,
  cacheBreaks,
  edit,
  GPT,
  LINES,
  read,
  scratchFolder,
  shell,
  startHost,
  subagent,
  SUMMARY,
  think,
  useHost,
  write,
  writeFiles,
} from "../index.ts";

test.each(LINES)("a plugin that OpenCode %i cannot load fails the test", async (line) => {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, {
    "package.json": { name: "broken", type: "module", exports: { "./server": "./server.js" } },
    "server.js": `throw new Error("Broken");`,
  });
  const host = await startHost(line, { plugin: pathToFileURL(folder).href });
  await expect((await host.session()).prompt("Go")).rejects.toThrow(/plugin/i);
});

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
