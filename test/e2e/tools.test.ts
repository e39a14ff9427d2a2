import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  BOUND_OPUS,
  cacheBreaks,
  call,
  edit,
  GPT,
  LINES,
  read,
  shell,
  SONNET,
  sourceFile,
  useHost,
  write,
} from "./support/index.ts";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const files = {
  "a.ts": sourceFile("a", 400),
  "b.ts": sourceFile("b", 300),
  "dot.png": Buffer.from(PIXEL, "base64"),
};
const discard = (...ids: (string | number)[]) => call("discard", { ids });
const recall = (id: string | number, query = {}) => call("recall", { id, ...query });

describe.each(LINES)("the model's tools on OpenCode %i", (line) => {
  const host = useHost(line);

  test("discard removes a result from the next request, and names the ids that it skips", async () => {
    const session = await host.session({ files });
    const requests = await session.prompt("Go", [read("a.ts"), discard("noise", 1, "9"), read("b.ts")]);

    expect(requests[0].system).toContain("[dcp #17");
    expect(requests[1].results[0]).toMatch(/\n\[dcp #1\]$/);
    const [removed, reply] = requests[2].results;
    expect(removed).toMatch(/^\[dcp outline.*\n\[dcp #1 .*recall 1.*\]$/);
    expect(reply).toMatch(/^Removed from the next request on: #1 .*\nSkipped #9: unknown id\.$/);
    expect(cacheBreaks(requests.slice(2))).toEqual([]);
    expect((await session.storedResults())[0]).toContain("aValue400 ");
  });

  test("extract folds a range into one note", async () => {
    const session = await host.session({ files, model: GPT });
    const extract = call("extract", { ids: ["1-2"], distillation: ["Both only hold constants."] });
    await session.prompt("Go", [[read("a.ts"), read("b.ts")], extract]);

    const [first, second] = session.lastRequest.results;
    expect(first).toContain("Both only hold constants.");
    expect(second).toContain("folded into the extract notes");
    expect(first + second).not.toContain("compute");
  });

  test("a nudge names large results on a fresh one, stays there and is not repeated", async () => {
    const names = ["p", "q", "r"];
    const large = Object.fromEntries(names.map((name) => [`${name}.ts`, sourceFile(name, 700)]));
    const session = await host.session({ files: large, dcp: { tools: { settings: { nudgeFrequency: 4 } } } });
    const script = [
      names.map((name) => read(`${name}.ts`)),
      ...["a", "b", "c"].map((word) => shell(`echo ${word}`)),
    ];
    const requests = await session.prompt("Go", script);

    const nudges = session.lastRequest.results.filter((result) => result.includes("discard or extract"));
    expect(nudges).toEqual([expect.stringMatching(/#\d read [pqr]\.ts/)]);
    expect(cacheBreaks(requests)).toEqual([]);
  });

  test("a tool that is switched off is not offered", async () => {
    const session = await host.session({ dcp: { tools: { discard: { enabled: false } } } });
    const [request] = await session.prompt("Go");
    expect(request.tools).toEqual(expect.arrayContaining(["extract", "recall"]));
    expect(request.tools).not.toContain("discard");
  });

  test("recall gives lines, matches, images and left-out arguments", async () => {
    const session = await host.session({ files, dcp: { strategies: { fold: { enabled: false } } } });
    const draft = sourceFile("draft", 100);
    const filler = ["a", "b", "c", "d", "e"].map((word) => shell(`echo ${word}`));
    await session.prompt("Go", [
      edit("b.ts", "no such text", draft),
      ...filler,
      read("a.ts", { offset: 101 }),
      read("dot.png"),
    ]);
    await session.command("/dcp sweep 2");
    const queries = [
      recall("7", { lines: "150" }),
      recall("7", { pattern: "Value39[89] " }),
      recall(8),
      recall("1"),
    ];
    await session.prompt("Go on", [queries], { model: BOUND_OPUS });

    const { calls } = session.lastRequest;
    expect(calls[0].input).not.toHaveProperty("newString");
    expect(calls[7].attachments).toBe(0);
    const [lines, matches, image, failedEdit] = calls.slice(-4);
    expect(lines.result).toMatch(/^150: export const aValue150 .*$/);
    expect(matches.result).toMatch(/^398: .*\n399: .*$/);
    expect(image.attachments).toBe(1);
    expect(failedEdit.result).toContain(`[dcp recall: argument newString]\n${draft}`);
  });

  test("recall pages stay under the user's output cap", async () => {
    const session = await host.session({ files, config: { tool_output: { max_lines: 100 } } });
    await session.prompt("Go", [read("a.ts"), recall("1")]);
    const page = (await session.storedResults())[1];
    expect(page).toMatch(/\n\[dcp recall: more with lines "\d+-"\]$/);
    expect(page).not.toContain("truncated");
  });

  test.each([SONNET, GPT])("%s cannot write a marker into a file", async (model) => {
    const session = await host.session({ files, model });
    await session.prompt("Go", [
      read("a.ts"),
      discard("1"),
      ({ results }) => write("copy.ts", `// a\n${results[0]}`),
    ]);

    expect(session.lastRequest.results[2]).toMatch(/Nothing was written.*recall 1/);
    expect(existsSync(join(session.directory, "copy.ts"))).toBe(false);
  });

  test("recall gives the exact original after a compaction and a restart", async () => {
    const session = await host.session({ files });
    await session.prompt("Go", [read("a.ts"), discard("1")]);
    const [original] = await session.storedResults();
    await session.compact();
    await host.restart();
    const [before] = await session.prompt("Go on", [recall("1")]);

    expect(before.text).not.toContain("aValue400 ");
    expect((await session.storedResults()).at(-1)).toBe(original);
    expect(session.lastRequest.results.at(-1)).toContain(original);
  });
});
