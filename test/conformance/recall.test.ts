import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { call, run, text } from "../kernel/chat.ts";
import { FOLDING, startChat, type AppOptions, type Chat } from "./chat.ts";
import { HOSTS } from "./hosts.ts";

const FOOTER = /\n\[dcp recall: more with lines "(\d+(:\d+)?-\d*)"\]$/;

/** Follows the footers as a model would, and joins the pages. */
async function recallAll(chat: Chat, query: { id: string; lines?: string; pattern?: string }) {
  const cap = chat.app.settings.outputCap ?? { lines: 2000, bytes: 51_200 };
  let whole = "";
  for (let { lines } = query; ;) {
    const page = (await chat.execute("recall", { ...query, lines })).text;
    expect(Buffer.byteLength(page)).toBeLessThanOrEqual(cap.bytes);
    expect(page.split("\n").length).toBeLessThanOrEqual(cap.lines);
    const footer = FOOTER.exec(page);
    if (!footer) return whole + page.replace("[dcp recall: no text]", "");
    whole += page.slice(0, footer.index) + (footer[2] ? "" : "\n");
    lines = footer[1];
  }
}

describe.each(HOSTS)("recall on $name", (host) => {
  const file = host.read("a.ts", text("ats"));

  async function afterSweep(calls: ReturnType<typeof call>[], options?: AppOptions) {
    const chat = await startChat(host, options);
    await chat.work(...calls);
    await chat.type("sweep");
    await chat.send();
    return chat;
  }

  const recall = async (chat: Chat, query: object) =>
    (await chat.execute("recall", { id: "1", ...query })).text;

  test("gives the exact original, also after a compaction and a restart", async () => {
    const chat = await afterSweep([file]);
    expect(await recall(chat, {})).toBe(file.result);

    chat.compact(0);
    await chat.app.restart();
    await chat.say();
    expect(await recall(chat, { id: "#1" })).toBe(file.result);
  });

  test("a file's lines go by the file's numbers, and other output's by its own", async () => {
    const chat = await afterSweep([file, run("b")]);
    expect(await recall(chat, { lines: "3-4" })).toMatch(
      host.lacks?.lineNumbers
        ? /^export const ats_2 .*\nexport const ats_3 .*$/
        : /^3: .*ats_2 .*\n4: .*ats_3 .*$/,
    );
    expect(await recall(chat, { pattern: "^export const ATS_(7|9) " })).toMatch(/^8: .*\n10: .*$/);
    expect(await recall(chat, { id: "2", lines: "1" })).toBe(text("b", 1));
    expect(await recall(chat, { id: "2", lines: "50-", pattern: "_.9 " })).toMatch(
      /^50: .*b_49 [^]*100: .*$/,
    );
    expect(await recall(chat, { pattern: "absent" })).toBe("[dcp recall: no line matches]");
  });

  test.skipIf(host.lacks?.outputSetting)(
    "pages stay under the cap and add up to the original, whatever the text",
    async () => {
      const line = fc.oneof(
        fc.string({ unit: "binary" }),
        fc.constantFrom("", "\r", "😀".repeat(400), "é€x".repeat(300)),
      );
      const outputs = await fc.sample(fc.array(line, { minLength: 1, maxLength: 40 }), {
        numRuns: 30,
        seed: 1,
      });
      const chat = await startChat(host, { outputCap: { lines: 6, bytes: 501 } });
      for (const [index, lines] of outputs.entries()) {
        const output = lines.join("\n");
        await chat.work(run(`case${index}`, {}, output));
        expect(await recallAll(chat, { id: `${index + 1}` })).toBe(output);
      }
    },
  );

  test("one huge line comes in pages, and a match in it as an excerpt that says where it is", async () => {
    const output = `${"ab ".repeat(100_000)}needle${" cd".repeat(1000)}`;
    const chat = await afterSweep([run("minified", {}, output)]);
    expect(await recallAll(chat, { id: "1" })).toBe(output);
    const excerpt = await recall(chat, { pattern: "needle" });
    expect(excerpt).toMatch(/^1:299000: .*needle.* \[dcp recall: the line goes on\]$/);
    expect(await recall(chat, { lines: "1:300000" })).toBe(output.slice(300_000));
  });

  test.skipIf(host.lacks?.outputSetting)("a page of a range goes on to the range's end", async () => {
    const chat = await afterSweep([run("a")], { outputCap: { lines: 5, bytes: 51_200 } });
    expect(await recallAll(chat, { id: "1", lines: "11-30" })).toBe(
      text("a").split("\n").slice(10, 30).join("\n"),
    );
  });

  test("gives back attachments", async () => {
    const attachments = ["data:image/png;base64,AAAA"];
    const chat = await afterSweep([
      call("read", { [host.pathArgument]: "a.png" }, "Image read successfully", { attachments }),
    ]);
    expect((await chat.send()).calls[0].attachments).toEqual([]);
    expect(await chat.execute("recall", { id: "1" })).toEqual({
      text: "Image read successfully",
      attachments,
    });
  });

  test("gives back arguments that were left out", async () => {
    const content = text("draft");
    const chat = await startChat(host, { builtIns: true });
    await chat.work(call("write", { [host.pathArgument]: "a.ts", content }, "Denied", { status: "error" }));
    await chat.work(...["a", "b", "c", "d", "e"].map((name) => run(name, {}, "ok")));
    expect((await chat.resume()).calls[0].input).not.toHaveProperty("content");
    expect(await recall(chat, {})).toBe(`Denied\n[dcp recall: argument content]\n${content}`);
  });

  test("a pattern that backtracks without end is stopped, and the session goes on", async () => {
    const chat = await afterSweep([run("a", {}, `${"a".repeat(5000)}!`)]);
    await expect(recall(chat, { pattern: "(a+)+$" })).rejects.toThrow("ran for more than");
    expect(await recall(chat, { lines: "1:5000" })).toBe("!");
    await chat.work(run("b"));
    expect(chat.app.problems).toEqual([]);
  });

  test.each([
    [{ id: "7" }, "no result #7"],
    [{ id: "1-2" }, "one number"],
    [{ lines: "top" }, "a line or a range"],
    [{ lines: "500-600" }, "has lines 1-100"],
    [{ pattern: "(" }, "Invalid regular expression"],
  ])("%j is an error that says why", async (query, message) => {
    await expect(recall(await afterSweep([file]), query)).rejects.toThrow(message);
  });

  test("takes numbers for ids and lines, and null for what is left out", async () => {
    const chat = await afterSweep([run("a")]);
    expect(await recall(chat, { id: 1, lines: 1, pattern: null })).toBe(text("a", 1));
    await chat.work(run("b"), run("c"));
    expect((await chat.use("discard", { ids: [2] })).reply).toContain("#2 (");
    expect((await chat.use("extract", { ids: [3], distillation: ["Noted."] })).reply).toContain("#3 (");
  });

  test("says when a later call has changed the file, also across a compaction", async () => {
    const chat = await afterSweep([file]);
    await chat.work(
      call("edit", { [host.pathArgument]: "a.ts", oldString: "ats_1 ", newString: "one " }, "ok"),
    );
    const warned = `[dcp recall: #2 has changed the file since; read it again for its current text]\n${file.result}`;
    expect(await recall(chat, {})).toBe(warned);

    chat.compact(0);
    await chat.say();
    await chat.app.restart();
    expect(await recall(chat, {})).toBe(warned);
  });

  test("says when the file has changed on disk, and only then", async () => {
    const chat = await afterSweep([file, run("b")]);
    const path = join(chat.app.directory, "a.ts");
    writeFileSync(path, "");
    utimesSync(path, 1, 1);
    expect(await recall(chat, {})).toBe(file.result);
    utimesSync(path, new Date(chat.app.now + 1000), new Date(chat.app.now + 1000));
    expect(await recall(chat, {})).toMatch(/^\[dcp recall: the file has changed on disk since/);
  });

  test("gives a result that was never pruned after a compaction", async () => {
    const chat = await startChat(host);
    await chat.work(run("a"));
    chat.compact(0);
    await chat.say();
    await chat.app.restart();
    expect(await recall(chat, {})).toBe(text("a"));
  });

  test("gives a folded call's result and its long arguments", async () => {
    const chat = await startChat(host, { config: FOLDING });
    await chat.work(call("write", { [host.pathArgument]: "a.ts", content: text("draft") }, "Written."));
    await chat.workAndPause(1);
    expect(await recall(chat, {})).toBe(`Written.\n[dcp recall: argument content]\n${text("draft")}`);
  });

  test("lines written as 5:7 are a range, and no line loses its start", async () => {
    const chat = await startChat(host);
    await chat.work(run("build"));
    const { text: lines } = await chat.execute("recall", { id: "1", lines: "5:7" });

    expect(lines.split("\n")).toEqual(text("build").split("\n").slice(4, 7));
  });
});
