import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readExport } from "../../host-opencode/index.ts";
import {
  cacheBreaks,
  GPT,
  LINES,
  read,
  shell,
  SONNET,
  sourceFile,
  subagent,
  SUMMARY,
  useHost,
  writeFiles,
} from "./support/index.ts";

const files = { "a.ts": sourceFile("a"), "prod.env": sourceFile("secret") };
const LINE_OF_A = "aValue75 ";
const SECRET = "secretValue75 ";
const readTwice = (file = "a.ts") => [read(file), read(file)];
const showing = (text: string, results: string[]) => results.map((result) => result.includes(text));

describe.each(LINES)("pruning on OpenCode %i", (line) => {
  const host = useHost(line);
  const dataFile = (name: string) => join(host.env.XDG_DATA_HOME, "dcp-kernel", name);

  test.each([SONNET, GPT])("a repeated read shrinks on %s, and stored history stays whole", async (model) => {
    const session = await host.session({ files, model });
    const requests = await session.prompt("Go", readTwice());

    const [first, second] = session.lastRequest.results;
    expect(second.length).toBeLessThan(first.length / 10);
    expect(second).toContain("[dcp");
    expect(cacheBreaks(requests)).toEqual([]);
    const stored = await session.storedResults();
    expect(showing(LINE_OF_A, stored)).toEqual([true, true]);
    expect(stored.join()).not.toContain("[dcp");
  });

  test("a protected file does not shrink, whether a tool or the shell reads it", async () => {
    const session = await host.session({ files, dcp: { protectedFilePatterns: ["*.env"] } });
    await session.prompt("Go", [
      ...readTwice("prod.env"),
      shell("cat prod.env"),
      shell("cat prod.env"),
      ...readTwice(),
    ]);

    const { results } = session.lastRequest;
    expect(results.slice(0, 4)).toEqual((await session.storedResults()).slice(0, 4));
    expect(showing(SECRET, results.slice(0, 4))).not.toContain(false);
    expect(showing(LINE_OF_A, results.slice(4))).toEqual([true, false]);
  });

  test("a subagent's requests are untouched", async () => {
    const session = await host.session({ files, dcp: { debug: true } });
    await session.prompt("Go", [subagent("Look", readTwice())]);

    const [child] = await session.subagents();
    expect(child.lastRequest.results).toEqual(await child.storedResults());
    expect(session.lastRequest.tools).toContain("recall");
    expect(session.lastRequest.system).toContain("[dcp");
    expect(child.lastRequest.tools.filter((tool) => /recall|discard|extract/.test(tool))).toEqual([]);
    expect(child.lastRequest.system).not.toContain("[dcp");
    await expect.poll(() => readFileSync(dataFile("dcp.log"), "utf8")).toContain('"isSubAgent":true');
    expect(readFileSync(dataFile("dcp.log"), "utf8")).not.toMatch(/scripted-api-key|aValue/);
  });

  test("a subagent is pruned when the user allows it", async () => {
    const session = await host.session({ files, dcp: { experimental: { allowSubAgents: true } } });
    await session.prompt("Go", [subagent("Look", readTwice())]);

    const [child] = await session.subagents();
    expect(showing(LINE_OF_A, child.lastRequest.results)).toEqual([true, false]);
    expect(child.lastRequest.tools).toContain("recall");
  });

  test("no marker offers recall to an agent that is denied it", async () => {
    const denial = { action: "recall", resource: "*", effect: "deny" };
    const config = line === 1 ? { permission: { recall: "deny" } } : { permissions: [denial] };
    const session = await host.session({ files, config });
    await session.prompt("Go", readTwice());

    expect(session.lastRequest.tools).not.toContain("recall");
    expect(session.lastRequest.results[1]).toContain("[dcp");
    expect(session.lastRequest.results[1]).not.toContain("recall");
  });

  test("after a restart the request begins with the same bytes", async () => {
    const session = await host.session({ files });
    await session.prompt("Go", readTwice());
    await host.restart("SIGKILL");
    await session.prompt("Go on", [read("prod.env"), read("prod.env")]);

    expect(cacheBreaks(session.requests)).toEqual([]);
    expect(showing(LINE_OF_A, session.lastRequest.results)).toEqual([true, false, false, false]);
    expect(showing(SECRET, session.lastRequest.results)).toEqual([false, false, true, false]);
  });

  test("a fork inherits what was pruned", async () => {
    const session = await host.session({ files });
    await session.prompt("Go", readTwice());
    const [forked] = await (await session.fork()).prompt("Go on");

    expect(forked.results).toEqual(session.lastRequest.results);
    expect(showing(LINE_OF_A, forked.results)).toEqual([true, false]);
  });

  test("after an undo nothing points at what was undone", async () => {
    const session = await host.session({ files });
    await session.prompt("First", readTwice("prod.env"));
    const beforeUndone = session.lastRequest;
    await session.prompt("Second", [read("a.ts")]);
    await session.revert();
    await session.prompt("Third", [read("a.ts")]);

    expect(session.lastRequest.startsWith(beforeUndone)).toBe(true);
    expect(showing(LINE_OF_A, session.lastRequest.results)).toEqual([false, false, true]);
  });

  test("a compaction summarises the pruned history, and nothing points into it afterwards", async () => {
    const session = await host.session({ files });
    await session.prompt("Go", readTwice());
    const pointer = session.lastRequest.results[1];
    await session.compact();
    await session.prompt("Go on", [read("a.ts")]);

    expect(session.compactions[0].text).toContain(pointer);
    expect(session.lastRequest.text).toContain(SUMMARY);
    expect(showing(LINE_OF_A, session.lastRequest.results)).toContain(true);
  });

  test("the export holds the requests that were sent", async () => {
    const session = await host.session({ files });
    await session.prompt("Go", [[read("a.ts"), read("missing.ts")], shell("echo out; exit 3")]);
    await session.compact();
    await session.prompt("Go on");

    const recorded = readExport(JSON.parse(await session.export()));
    const replies = recorded.messages.filter(({ role }) => role === "assistant");
    expect(recorded.directory).toBe(session.directory);
    expect(replies.at(-1)?.model).toMatchObject({ modelId: SONNET });
    expect(replies.map(({ usage }) => usage)).toEqual(session.requests.map(({ usage }) => usage));
    expect(recorded.messages.filter(({ isSummary }) => isSummary)).toMatchObject([{ isManual: true }]);
    const calls = replies.flatMap((reply) => reply.calls);
    expect(calls).toMatchObject([{ status: "completed" }, { status: "error" }, { exitCode: 3 }]);
  });

  test("a broken config prunes nothing new and says why once, until it is mended", async () => {
    const session = await host.session({ files, dcp: '{\n  "protectedFilePatterns": ["*.env"\n}' });
    await session.prompt("Go", readTwice());
    expect(showing(LINE_OF_A, session.lastRequest.results)).toEqual([true, true]);
    const complaints = () => host.toasts.filter((toast) => toast.includes(session.directory));
    await expect.poll(complaints).toEqual([expect.stringMatching(/dcp\.jsonc:\d/)]);

    writeFiles(session.directory, { ".opencode/dcp.jsonc": "{}" });
    await session.prompt("Go on", readTwice("prod.env"));
    expect(showing(SECRET, session.lastRequest.results.slice(2))).toEqual([true, false]);
  });

  test("switched off, it leaves requests as they are", async () => {
    const session = await host.session({ files, dcp: { enabled: false } });
    await session.prompt("Go", readTwice());

    expect(session.lastRequest.results).toEqual(await session.storedResults());
    expect(session.lastRequest.tools).not.toContain("recall");
    expect(session.lastRequest.system).not.toContain("[dcp");
  });

  test("a deleted session's ledger is removed", async () => {
    const session = await host.session({ files });
    await session.prompt("Go", readTwice());
    const ledgers = () => readdirSync(dataFile("sessions")).filter((name) => name.startsWith(session.id));
    expect(ledgers()).toHaveLength(1);

    await session.delete();
    await expect.poll(ledgers).toEqual([]);
  });
});
