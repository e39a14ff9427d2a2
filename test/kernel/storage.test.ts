import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterEach, describe, expect, test, vi } from "vitest";
import { FileStore } from "../../kernel/ledger/file-store.ts";
import { Journal } from "../../kernel/ledger/journal.ts";
import { createLog } from "../../kernel/log.ts";
import {
  App,
  BOUND_OPUS,
  Chat,
  expectPrefix,
  isPointer,
  isRemoved,
  read,
  run,
  scratch,
  startChat,
} from "./chat.ts";

// Tests may run as root, whom no permission stops, so the refusals of a disk are made here.
const disk = vi.hoisted(() => ({ refusal: undefined as string | undefined }));
vi.mock("node:fs", async (original) => {
  const real = await original<typeof fs>();
  const appendFileSync: typeof fs.appendFileSync = (file, data, options) => {
    if (!disk.refusal) return real.appendFileSync(file, data, options);
    if (disk.refusal === "ENOSPC") real.appendFileSync(file, String(data).slice(0, 20));
    throw Object.assign(new Error(disk.refusal), { code: disk.refusal });
  };
  return { ...real, appendFileSync };
});
vi.mock("write-file-atomic", async (original) => {
  const { default: real } = await original<{ default: typeof import("write-file-atomic") }>();
  const sync: typeof real.sync = (...args) => {
    if (disk.refusal) throw Object.assign(new Error(disk.refusal), { code: disk.refusal });
    real.sync(...args);
  };
  return { default: Object.assign(async (...args: Parameters<typeof sync>) => sync(...args), { sync }) };
});
afterEach(() => (disk.refusal = undefined));

const filesIn = (folder: string) =>
  fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
const allTotals = ({ dataDirectory }: App) =>
  new FileStore(dataDirectory, createLog(join(scratch(), "log"))).allTotals();

async function prunedChat() {
  const chat = await startChat();
  await chat.step(read("a.ts"), run("one", { remove: true }));
  await chat.step(read("a.ts"));
  const sent = await chat.resume();
  expect([isRemoved(sent.results[1]), isPointer(sent.results[2])]).toEqual([true, true]);
  return { chat, sent };
}

describe("the data folder", () => {
  test("is readable by its owner alone", async () => {
    const { chat } = await prunedChat();
    await chat.app.restart({ config: { debug: true } });
    await chat.resume();
    const modes = filesIn(chat.app.dataDirectory).map((file) => fs.statSync(file).mode & 0o077);
    expect(modes.length).toBeGreaterThan(5);
    expect(new Set(modes)).toEqual(new Set([0]));
  });

  test.each(["../../escape", "/etc/passwd", "..", "a\0b", "x".repeat(5000)])(
    "holds the session %#",
    async (id) => {
      const root = scratch();
      const chat = new Chat(new App({ dataDirectory: join(root, "a", "b", "data") }), id);
      await chat.say();
      await chat.step(read("a.ts"));
      expect((await chat.step(read("a.ts"))).results[1]).toSatisfy(isPointer);
      const files = filesIn(root).filter((file) => fs.statSync(file).isFile());
      expect(files.filter((file) => !file.startsWith(chat.app.dataDirectory))).toEqual([]);
    },
  );

  test("keeps nothing of a deleted session but its totals, and all of another", async () => {
    const { chat, sent } = await prunedChat();
    const fork = chat.fork();
    await fork.send();
    await chat.app.kernel.forget(chat.id);
    await chat.app.restart();
    const left = filesIn(chat.app.dataDirectory).filter((file) => file.includes(`${chat.id}-`));
    expect(left).toEqual([expect.stringContaining("statistics")]);
    expect(await fork.send()).toEqual(sent);
  });
});

test("a session that starts with the same attached file is no fork, while a fork of it is one", async () => {
  const app = new App();
  const attach = (chat: Chat) =>
    chat.add("user", {
      texts: ["See this."],
      calls: [{ ...run("notes", { remove: true }), providerId: "", tool: "attachment" }],
    });
  const first = attach(new Chat(app));
  const whole = await first.send();
  await first.step(run("one"));
  const pruned = await first.resume();
  expect(pruned.results[0]).toSatisfy(isRemoved);

  expect((await attach(new Chat(app)).send()).results).toEqual(whole.results);
  expect((await first.fork().send()).results).toEqual(pruned.results);
});

describe("a ledger", () => {
  test.each([
    { format: 1, handle: 2, totals: { requests: 6, prunes: 1, shortenedCalls: 2 } },
    { format: 2, handle: 10, totals: { requests: 15, folds: 1, shortenedCalls: 1 } },
  ])("of format $format opens whole", async ({ format, handle, totals }) => {
    const stored = new Chat(new App({ strategies: [], canFold: true }), "ses_fixture");
    fs.cpSync(
      fileURLToPath(new URL(`./fixtures/format-${format}`, import.meta.url)),
      stored.app.dataDirectory,
      {
        recursive: true,
      },
    );
    const session = JSON.parse(fs.readFileSync(join(stored.app.dataDirectory, "session.json"), "utf8"));
    Object.assign(stored, { messages: session.messages, model: BOUND_OPUS });

    expect(await allTotals(stored.app)).toMatchObject([totals]);
    const recalled = await stored.app.kernel.recall.read(
      stored.id,
      { id: String(handle) },
      { lines: 200, bytes: 20_000 },
    );
    expect(recalled.text).toContain(stored.messages.flatMap(({ calls }) => calls)[handle - 1]!.result);
    expect((await stored.send()).blocks).toEqual(session.sent);
    expect(stored.app.problems).toEqual([]);
  });

  test("whose last write was cut short loses only that write, silently", async () => {
    const { chat, sent } = await prunedChat();
    await chat.app.restart();
    fs.appendFileSync(chat.ledgerFile, '0123456789abcdef {"edits":[["msg');
    expectPrefix(await chat.step(run("two")), sent);
    await chat.app.restart();
    expectPrefix(await chat.step(run("three")), sent);
    expect(chat.app.problems).toEqual([]);
  });

  test.each([
    ["a changed byte", (text: string) => text.replace("marked", "narked")],
    ["binary junk", () => "\0\xff".repeat(500)],
    ["another file's text", () => "{}\n"],
  ])("damaged by %s is reported once, and pruning goes on", async (_, damage) => {
    const { chat } = await prunedChat();
    await chat.app.restart();
    fs.writeFileSync(chat.ledgerFile, damage(fs.readFileSync(chat.ledgerFile, "utf8")));
    const after = await chat.resume();
    expect(after.results[1]).toSatisfy(isRemoved);
    expect(after.results.join()).not.toContain("narked");
    await chat.app.restart();
    expectPrefix(await chat.step(run("two")), after);
    expect(chat.app.problems).toEqual([expect.stringContaining("damaged")]);
  });

  test.each([
    ["deleted", (file: string) => fs.rmSync(file)],
    ["emptied", (file: string) => fs.truncateSync(file)],
  ])("%s while the session is open is written again", async (_, lose) => {
    const { chat, sent } = await prunedChat();
    lose(chat.ledgerFile);
    expectPrefix(await chat.step(run("two")), sent);
    await chat.app.restart();
    expectPrefix(await chat.step(run("three")), sent);
  });

  test("from a newer version is left as it is, and so is the request", async () => {
    const { chat } = await prunedChat();
    await chat.app.restart();
    const newer = "dcp-kernel ledger 99\nsomething new\n";
    fs.writeFileSync(chat.ledgerFile, newer);
    await chat.resume();
    const { calls } = await chat.step(read("a.ts"));
    expect(calls).toEqual(chat.messages.flatMap((message) => message.calls));
    expect(fs.readFileSync(chat.ledgerFile, "utf8")).toBe(newer);
    expect(chat.app.problems).toEqual([expect.stringContaining("newer version")]);
  });

  test("survives a process that is killed while it writes", async () => {
    const file = join(scratch(), "ledger");
    const writer = spawn(process.execPath, [
      fileURLToPath(new URL("./fixtures/write-for-ever.js", import.meta.url)),
      file,
    ]);
    await once(writer.stdout, "data");
    writer.kill("SIGKILL");
    await once(writer, "exit");
    const { entries, flaw } = await new Journal(file).read();
    expect(flaw).not.toBe("damaged");
    expect(entries.length).toBeGreaterThan(0);
    expect(entries.map(({ lastHandle }) => lastHandle)).toEqual(entries.map((_, index) => index + 1));
  });
});

describe.each(["ENOSPC", "EROFS"])("while the disk answers %s", (refusal) => {
  test("old decisions stand, no new one is taken, and the user is told once", async () => {
    const { chat, sent } = await prunedChat();
    disk.refusal = refusal;
    await chat.step(run("two", { remove: true }));
    await chat.step(read("a.ts"));
    const during = await chat.resume();
    expectPrefix(during, sent);
    expect(during.results.slice(3)).toEqual([run("two").result, read("a.ts").result]);
    expect(chat.app.problems).toEqual([expect.stringContaining(refusal)]);

    disk.refusal = undefined;
    const after = await chat.resume();
    expect(after.results[3]).toSatisfy(isRemoved);
    await chat.app.restart();
    expectPrefix(await chat.step(run("three")), after);
    expect(chat.app.problems).toHaveLength(1);
  });

  test("a pointer that loses its target is still expanded", async () => {
    const { chat } = await prunedChat();
    disk.refusal = refusal;
    chat.compact(3);
    expect((await chat.say()).results).toEqual([expect.stringContaining(read("a.ts").result)]);
  });
});

test("a data folder that cannot be made costs one notice", async () => {
  const file = join(scratch(), "a-file");
  fs.writeFileSync(file, "");
  const chat = await startChat({ dataDirectory: join(file, "data") });
  await chat.step(read("a.ts"));
  expect((await chat.step(read("a.ts"))).results).toEqual([read("a.ts").result, read("a.ts").result]);
  expect(chat.app.problems).toEqual([expect.stringContaining("cannot be written")]);
});

test("two processes share one session and the all-time statistics", async () => {
  const { chat, sent } = await prunedChat();
  const [first, second] = [chat.app, new App({ dataDirectory: chat.app.dataDirectory })];
  let previous = sent;
  for (const [index, app] of [second, first, second, first].entries()) {
    chat.app = Object.assign(app, { now: chat.app.now });
    const next = await chat.step(read(`file${index}.ts`));
    expectPrefix(next, previous);
    expect(next.results.at(-1)).toContain(`[dcp #${index + 4}]`);
    previous = next;
  }
  await new Chat(second).say();
  await first.kernel.dispose();
  await second.kernel.dispose();
  expect((await allTotals(first)).map(({ requests }) => requests).sort()).toEqual([1, 8]);
});
