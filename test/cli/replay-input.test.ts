import { truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { MAX_JSON_CHARACTERS } from "../../cli/replay/input/lines.ts";
import { readSessionFile } from "../../cli/replay/input/session-file.ts";
import { LINES, read, sourceFile, startHost } from "../e2e/support/index.ts";
import { v1 } from "../host-opencode/builders.ts";
import { exportOf, runCli, useReplay } from "./replay-support.ts";

const { replay, write, at } = useReplay();

const MESSAGES = [v1.user("u0"), v1.assistant("a1", [v1.read()]), v1.assistant("a2", [v1.text("Done")])];
const TEXT = JSON.stringify(exportOf(MESSAGES, { title: "Café ☕" }), null, 2);
const utf16 = () => Buffer.from(`\uFEFF${TEXT}`, "utf16le");

describe("an export file", () => {
  it.each([
    ["gzipped, whatever its name", gzipSync(TEXT)],
    ["with a byte order mark and CRLF", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}\r\n`],
    ["in UTF-16, as PowerShell saves it", utf16()],
    ["in big-endian UTF-16", utf16().swap16()],
    ["after OpenCode's announcement", `Exporting session: ses_1a2B\n${TEXT}`],
  ])("is read %s", async (_, content) => {
    write({ "export.json": content });
    expect(await readSessionFile(at("export.json"))).toMatchObject({
      title: "Café ☕",
      messages: { length: 3 },
    });
  });

  it("is known to be cut short, wherever the cut is", async () => {
    const text = JSON.stringify(exportOf([v1.user("u0", [v1.text('a\n"\x01', { ignored: false })])]));
    for (let length = 1; length < text.length; length++) {
      write({ "cut.json": text.slice(0, length) });
      await expect(readSessionFile(at("cut.json")), text.slice(0, length)).rejects.toThrow("cut short");
    }
  });

  it.each([
    ["cut short", gzipSync(TEXT).subarray(0, 200)],
    ["the gzip data is damaged", gzipSync(TEXT).fill(7, 20, 60)],
    ["the file is empty", " \n"],
    ["does not start like JSON", "# A transcript"],
    ["not valid JSON in line 3", '{\n"a": 1,\n}'],
    ['expected an object with "info" and "messages"', { name: "package" }],
    ["messages[0].info", exportOf([{ info: { role: "user" }, parts: [] }])],
  ])("is refused with: %s", async (cause, content) => {
    write({ "bad.json": content });
    await expect(readSessionFile(at("bad.json"))).rejects.toThrow(cause);
  });

  it("is refused past the size limit, also if only unpacking shows that", async () => {
    const megabyte = gzipSync(Buffer.alloc(1e6, " "));
    write({ "big.json": "", "big.gz": Buffer.concat(Array(MAX_JSON_CHARACTERS / 1e6 + 1).fill(megabyte)) });
    truncateSync(at("big.json"), MAX_JSON_CHARACTERS + 1);
    for (const name of ["big.json", "big.gz"])
      await expect(readSessionFile(at(name))).rejects.toThrow("at most 256 MB");
  });
});

describe("several sources", () => {
  it("names each bad one, replays the others, and fails", async () => {
    write({
      "in/a.json": TEXT.slice(0, 500),
      "in/b.json.gz": gzipSync(TEXT),
      "in/notes.txt": "",
      "none/.keep": "",
    });
    const { code, out, err } = await replay("~/in", "~/none", "~/missing.json");
    expect(out).toContain("Café ☕: 2 requests");
    expect(err.trim().split("\n")).toEqual([
      expect.stringContaining("error: ~/in/a.json: cut short"),
      "error: ~/none: this folder holds no .json, .jsonl or .gz file",
      "error: ~/missing.json: no such file or folder",
    ]);
    expect(code).toBe(1);
  });

  it("skips a second copy, a subagent's session and an empty one, and says so", async () => {
    write({
      "in/1.json": TEXT,
      "in/2.json.gz": gzipSync(TEXT),
      "in/3.json": exportOf(MESSAGES, { id: "child", parentID: "ses" }),
      "in/4.json": exportOf([], { id: "empty" }),
    });
    const { code, out } = await replay("~/in", "--json");
    expect(JSON.parse(out)).toMatchObject({
      total: { requests: 2 },
      skipped: ["same session as ~/in/1.json", "subagent", "no request"].map((cause) => ({
        message: expect.stringContaining(cause),
      })),
    });
    expect(code).toBe(0);
  });
});

describe("--recent", () => {
  it.each(LINES)("takes the project's latest sessions from OpenCode %i", async (line) => {
    const host = await startHost(line, { plugin: false });
    const older = await host.session({ files: { "a.ts": sourceFile("a", 700) } });
    await older.prompt("Hello");
    const newer = await host.session({ directory: older.directory });
    await newer.prompt("Go", [read("a.ts"), read("a.ts")]);

    const args = ["replay", "--recent", "1", "--json", "--opencode", host.driver.binary];
    const { code, out, err } = await runCli(args, { cwd: newer.directory, env: host.env });
    expect([code, err]).toEqual([0, expect.not.stringContaining("error")]);
    expect(JSON.parse(out).sessions).toMatchObject([
      { id: newer.id, requests: 3, strategies: [{ name: "deduplication", results: 1 }] },
    ]);
  });

  it("says when OpenCode is not installed", async () => {
    const { code, err } = await replay("--recent", "3", "--opencode", "~/no-opencode");
    expect([code, err]).toEqual([1, expect.stringContaining("is not installed")]);
  });
});
