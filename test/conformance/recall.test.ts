import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { call, read, run, text } from "../kernel/chat.ts";
import { openDesk, type Desk } from "./desk.ts";

const FOOTER = /\n\[dcp recall: more with lines "(\d+(:\d+)?-\d*)"\]$/;

/** Follows the footers as a model would, and joins the pages. */
async function recallAll(desk: Desk, query: { id: string; lines?: string; pattern?: string }) {
  let whole = "";
  for (let { lines } = query; ;) {
    const page = (await desk.execute("recall", { ...query, lines })).text;
    expect(Buffer.byteLength(page)).toBeLessThanOrEqual(desk.cap.bytes);
    expect(page.split("\n").length).toBeLessThanOrEqual(desk.cap.lines);
    const footer = FOOTER.exec(page);
    if (!footer) return whole + page.replace("[dcp recall: no text]", "");
    whole += page.slice(0, footer.index) + (footer[2] ? "" : "\n");
    lines = footer[1];
  }
}

async function afterSweep(...calls: ReturnType<typeof call>[]) {
  const desk = await openDesk();
  await desk.work(...calls);
  await desk.type("sweep");
  await desk.chat.send();
  return desk;
}

const recall = async (desk: Desk, query: object) =>
  (await desk.execute("recall", { id: "1", ...query })).text;

describe("recall", () => {
  test("gives the exact original, also after a compaction and a restart", async () => {
    const original = read("a.ts");
    const desk = await afterSweep(original);
    expect(await recall(desk, {})).toBe(original.result);

    desk.chat.compact(0);
    await desk.chat.app.restart();
    await desk.chat.say();
    expect(await recall(desk, { id: "#1" })).toBe(original.result);
  });

  test("a file's lines go by the file's numbers, and other output's by its own", async () => {
    const desk = await afterSweep(read("a.ts"), run("b"));
    expect(await recall(desk, { lines: "3-4" })).toMatch(/^3: .*ats_2 .*\n4: .*ats_3 .*$/);
    expect(await recall(desk, { pattern: "^export const ATS_(7|9) " })).toMatch(/^8: .*\n10: .*$/);
    expect(await recall(desk, { id: "2", lines: "1" })).toBe(text("b", 1));
    expect(await recall(desk, { id: "2", lines: "50-", pattern: "_.9 " })).toMatch(
      /^50: .*b_49 [^]*100: .*$/,
    );
    expect(await recall(desk, { pattern: "absent" })).toBe("[dcp recall: no line matches]");
  });

  test("pages stay under the cap and add up to the original, whatever the text", async () => {
    const line = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.constantFrom("", "\r", "😀".repeat(400), "é€x".repeat(300)),
    );
    const outputs = fc.sample(fc.array(line, { minLength: 1, maxLength: 40 }), { numRuns: 30, seed: 1 });
    const desk = await openDesk();
    desk.cap = { lines: 6, bytes: 501 };
    for (const [index, lines] of outputs.entries()) {
      const output = lines.join("\n");
      await desk.work(run(`case${index}`, {}, output));
      expect(await recallAll(desk, { id: `${index + 1}` })).toBe(output);
    }
  });

  test("one huge line comes in pages, and a match in it as an excerpt that says where it is", async () => {
    const output = `${"ab ".repeat(100_000)}needle${" cd".repeat(1000)}`;
    const desk = await afterSweep(run("minified", {}, output));
    expect(await recallAll(desk, { id: "1" })).toBe(output);
    const excerpt = await recall(desk, { pattern: "needle" });
    expect(excerpt).toMatch(/^1:299000: .*needle.* \[dcp recall: the line goes on\]$/);
    expect(await recall(desk, { lines: "1:300000" })).toBe(output.slice(300_000));
  });

  test("a page of a range goes on to the range's end", async () => {
    const desk = await afterSweep(run("a"));
    desk.cap = { lines: 5, bytes: 51_200 };
    expect(await recallAll(desk, { id: "1", lines: "11-30" })).toBe(
      text("a").split("\n").slice(10, 30).join("\n"),
    );
  });

  test("gives back attachments", async () => {
    const attachments = ["data:image/png;base64,AAAA"];
    const desk = await afterSweep(
      call("read", { filePath: "a.png" }, "Image read successfully", { attachments }),
    );
    expect((await desk.chat.send()).calls[0].attachments).toEqual([]);
    expect(await desk.execute("recall", { id: "1" })).toEqual({
      text: "Image read successfully",
      attachments,
    });
  });

  test("gives back arguments that were left out", async () => {
    const content = text("draft");
    const desk = await openDesk({ strategies: BUILT_IN_STRATEGIES });
    await desk.work(call("write", { filePath: "a.ts", content }, "Denied", { status: "error" }));
    await desk.work(...["a", "b", "c", "d", "e"].map((name) => run(name, {}, "ok")));
    expect((await desk.chat.resume()).calls[0].input).not.toHaveProperty("content");
    expect(await recall(desk, {})).toBe(`Denied\n[dcp recall: argument content]\n${content}`);
  });

  test("a pattern that backtracks without end is stopped, and the session goes on", async () => {
    const desk = await afterSweep(run("a", {}, `${"a".repeat(5000)}!`));
    await expect(recall(desk, { pattern: "(a+)+$" })).rejects.toThrow("ran for more than");
    expect(await recall(desk, { lines: "1:5000" })).toBe("!");
    await desk.work(run("b"));
    expect(desk.chat.app.problems).toEqual([]);
  });

  test.each([
    [{ id: "7" }, "no result #7"],
    [{ id: "1-2" }, "one number"],
    [{ lines: "top" }, "a line or a range"],
    [{ lines: "500-600" }, "has lines 1-100"],
    [{ pattern: "(" }, "Invalid regular expression"],
  ])("%j is an error that says why", async (query, message) => {
    await expect(recall(await afterSweep(read("a.ts")), query)).rejects.toThrow(message);
  });
});

test("lines written as 5:7 are a range, and no line loses its start", async () => {
  const desk = await openDesk();
  await desk.work(run("build"));
  const { text: lines } = await desk.execute("recall", { id: "1", lines: "5:7" });

  expect(lines.split("\n")).toEqual(text("build").split("\n").slice(4, 7));
});
