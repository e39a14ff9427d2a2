import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, run, text } from "../kernel/chat.ts";
import { FOLDING, startChat, type Chat } from "./chat.ts";
import { HOSTS } from "./hosts.ts";

const NO_MATCH = "[dcp recall: no line matches]";
const FOOTER = /\n\[dcp recall: more with lines "(.*)"\]$/;

const search = async (chat: Chat, pattern: string, lines?: string) =>
  (await chat.execute("recall", { pattern, lines })).text;
const lineOf = (name: string, n: number) => `| ${text(name, n + 1).split("\n")[n]}`;

describe.each(HOSTS)("a search of the session on $name", (host) => {
  test("finds pruned results, arguments and words, newest first, and each by an id that recalls it", async () => {
    const chat = await startChat(host);
    await chat.say("Mind the Zebra.\nAnd the rest.");
    await chat.work(run("a", {}, `${text("a")}\n\x1b[32mzebra\x1b[0m crossed\r`));
    await chat.type("sweep");
    await chat.work(call("write", { [host.pathArgument]: "z.ts", content: "one\nzebra()" }, "Written."));
    chat.add("assistant", { text: "The zebra is fed." });
    await chat.say();
    await chat.use("recall", { pattern: "zebra" });

    const found = await search(chat, "zebra");
    expect(found.replaceAll(/^m\w{8}/gm, "m…").split("\n")).toEqual([
      "m… assistant message",
      "| The zebra is fed.",
      "#2 write z.ts",
      "| zebra()",
      "#1 bash a",
      "| zebra crossed",
      "m… user message",
      "| Mind the Zebra.",
    ]);
    const [, id] = /(\w+) user message/.exec(found)!;
    expect((await chat.execute("recall", { id })).text).toBe("Mind the Zebra.\nAnd the rest.");
    expect(await search(chat, "(?i)^ZEBRA crossed$")).toBe("#1 bash a\n| zebra crossed");
    expect(await search(chat, "^a$")).toBe("#1 bash a");
    expect(await search(chat, "giraffe")).toBe(NO_MATCH);
  });

  test("says which lines are from a failure, or from a file that has changed since", async () => {
    const chat = await startChat(host);
    const edit = (status: "error" | "completed") =>
      call("edit", { [host.pathArgument]: "a.ts", oldString: "let b", newString: "let c" }, "-", { status });
    await chat.work(host.read("a.ts", "let a\nlet b"), edit("error"), edit("completed"));
    expect((await search(chat, "^let b")).split("\n")).toEqual([
      "#3 edit a.ts",
      "| let b",
      "#2 edit a.ts (failed)",
      "| let b",
      "#1 read a.ts (#3 has changed the file since)",
      host.lacks?.lineNumbers ? "| let b" : "| 2: let b",
    ]);
  });

  test("finds folded steps, also those that have left memory, and after a restart", async () => {
    const chat = await startChat(host, { config: FOLDING });
    // 1.6 million characters.
    const { results } = await chat.workAndPause(4, 2800);
    expect(results).toHaveLength(1);
    // Unpruned text goes to this file only as it leaves memory.
    await expect.poll(() => readFileSync(join(chat.ledgerFile, "../originals"), "utf8")).toContain("t1c1_7 ");

    for (const restarts of [false, true]) {
      if (restarts) await chat.app.restart();
      if (restarts) await chat.send();
      expect(await search(chat, "t1c1_7 |t4c2_7 ")).toBe(
        ["#11 bash t4c2", lineOf("t4c2", 7), "#1 bash t1c1", lineOf("t1c1", 7)].join("\n"),
      );
      expect((await chat.execute("recall", { id: "1", lines: "1" })).text).toBe(text("t1c1", 1));
    }
    await chat.type("restore 1");
    expect((await chat.send()).results[0]).toContain(text("t1c1", 2800));
  });

  test("finds what came before two compactions, and nothing twice", async () => {
    const chat = await startChat(host);
    for (const name of ["a", "b"]) {
      await chat.say(`Rule ${name}_0 holds.`);
      await chat.work(run(name));
      chat.compact(1);
      await chat.say();
    }
    await chat.app.restart();
    expect((await search(chat, "[ab]_0 ")).match(/^\| .*/gm)).toEqual([
      lineOf("b", 0),
      "| Rule b_0 holds.",
      lineOf("a", 0),
      "| Rule a_0 holds.",
    ]);
  });

  test("finds nothing that was undone, whether or not a compaction had taken it in", async () => {
    const chat = await startChat(host);
    await chat.work(run("a"));
    const undone = chat.messages.length;
    for (const compacts of [false, true]) {
      await chat.say("Try b_0 now.");
      await chat.work(run("b"));
      if (compacts) chat.compact(0);
      await chat.say();
      expect(await search(chat, "b_0 ")).toContain("bash b");
      chat.messages.length = undone;
      await chat.say();
      expect(await search(chat, "b_0 ")).toBe(NO_MATCH);
    }
    chat.compact(0);
    await chat.say();
    expect(await search(chat, "[ab]_0 ")).toBe(`#1 bash a\n${lineOf("a", 0)}`);
  });

  test("pages give each call once and whole, while the session goes on", async () => {
    const chat = await startChat(host);
    await chat.step(...Array.from({ length: 25 }, (_, n) => run(`job${n}`)));
    const handles = [];
    let lines: string | undefined;
    do {
      const page = await search(chat, "compute", lines);
      expect(page.replace(FOOTER, "")).toMatch(/^(#\d+ .*\n(\| .*\n){4}96 more lines: .*\n?){1,9}$/);
      handles.push(...page.match(/(?<=^#)\d+/gm)!.map(Number));
      lines = FOOTER.exec(page)?.[1];
      await chat.work(run(`later${handles.length}`));
    } while (lines);
    expect(handles).toEqual(Array.from({ length: 25 }, (_, n) => 25 - n));
  });

  test("bad input is an error that says why, and a runaway pattern is stopped", async () => {
    const chat = await startChat(host);
    await chat.work(run("a", {}, `${"a".repeat(5000)}!`));
    await expect(chat.execute("recall", {})).rejects.toThrow("Give an id");
    await expect(search(chat, "(")).rejects.toThrow("Invalid regular expression");
    await expect(search(chat, "!", "40-80")).rejects.toThrow('here "1-1"');
    await expect(search(chat, "!", "top")).rejects.toThrow('here "1-1"');
    await expect(search(chat, "(a+)+$")).rejects.toThrow("ran for more than");
    expect(await search(chat, "!")).toMatch(/^#1 bash a\n\| …a{100}!$/);
    await chat.work(run("b"));
    expect(chat.app.problems).toEqual([]);
  });
});
