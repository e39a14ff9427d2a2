import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test, vi } from "vitest";
import { snapshotSources } from "./support/files.ts";
import {
  BOUND_OPUS,
  call,
  LINES,
  read,
  scratchFolder,
  shell,
  SONNET,
  sourceFile,
  startHost,
  think,
  useHost,
  writeFiles,
} from "./support/index.ts";
import { taskFiles, work } from "./support/workload.ts";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const files = { "a.ts": sourceFile("a", 200), "b.ts": sourceFile("b", 200) };
const lastLine = (name: string) => sourceFile(name, 200).trimEnd().split("\n").at(-1)!;

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));
snapshotSources(join(folder, "ours"));
writeFiles(folder, {
  "theirs/package.json": { name: "theirs", type: "module", exports: { "./server": "./server.js" } },
  "theirs/server.js": `
    const description = "Their memory";
    export default {
      id: "theirs",
      server: async () => ({ tool: { recall: { description, args: {}, execute: async () => "Theirs" } } }),
      async setup({ tool }) {
        const execute = async () => ({ content: "Theirs" });
        await tool?.transform((list) =>
          list.add({ name: "recall", description, input: { type: "object" }, options: { codemode: false }, execute }));
      },
    };`,
  "jira.mjs": `
    import { createInterface } from "node:readline";
    for await (const line of createInterface(process.stdin)) {
      const { id, method, params } = JSON.parse(line);
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "jira", version: "1" } },
        "tools/list": { tools: [{ name: "ticket", inputSchema: { type: "object", properties: {} } }] },
        "tools/call": { content: [{ type: "text", text: ${JSON.stringify(sourceFile("ticket", 200))} }] },
      }[method] ?? {};
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    }`,
});

describe.each(LINES)("on OpenCode %i", (line) => {
  const host = useHost(line, { models: { work: { servedAs: BOUND_OPUS } } });

  test("attached files can be pruned and recalled, also after a restart", async () => {
    const session = await host.session({ files });
    writeFileSync(join(session.directory, "x.png"), PNG, "base64");
    await session.prompt("Look", [], { files: ["a.ts", "x.png"] });
    expect(session.lastRequest.text).toContain(lastLine("a"));
    expect(JSON.stringify(session.lastRequest.body)).toContain(PNG);
    await session.prompt("Next");
    await host.restart();
    await session.command("/dcp sweep 1-2");

    const [pruned] = await session.prompt("Again", [call("recall", { id: 1 }), call("recall", { id: 2 })]);
    expect(pruned.texts("user")[0]).toBe("Look");
    expect(pruned.text).toMatch(/\[dcp #1 .*removed/);
    expect(pruned.text).not.toContain(lastLine("a"));
    expect(JSON.stringify(pruned.body)).not.toContain(PNG);
    expect(session.lastRequest.results[0]).toContain(lastLine("a"));
    expect(JSON.stringify(session.lastRequest.body)).toContain(PNG);
  });

  test("a nickname's bound thinking goes after an edit, also once another model is in use", async () => {
    const session = await host.session({ files, model: "work" });
    await session.prompt("Read", [
      [think("First"), read("a.ts")],
      [think("Then"), "Read."],
    ]);
    await session.prompt("Wait", [], { model: SONNET });
    await session.command("/dcp sweep #1");
    await session.prompt("Go on");
    await session.prompt("And on", [], { model: "work" });
    expect(session.lastRequest.text).not.toContain(lastLine("a"));
    expect(session.lastRequest.ofType("thinking").map(({ text }) => text)).not.toContain("Then");
  });

  test("the summariser gets no pruned text, and all results can be recalled afterwards", async () => {
    const session = await host.session({ files: { ...files, ...taskFiles(4) } });
    await session.prompt("Read", [read("a.ts"), read("b.ts")]);
    await work(session, 4);
    await session.command("/dcp sweep #1");
    await session.prompt("Go on");
    await session.compact();
    expect(session.compactions[0].text).toContain("Do task 1");
    expect(session.compactions[0].text).not.toContain(lastLine("a"));
    await session.prompt("Again", [[call("recall", { id: 1 }), call("recall", { id: 2 })]]);
    expect(session.lastRequest.results.slice(-2)).toEqual(
      ["a", "b"].map((name) => expect.stringContaining(lastLine(name))),
    );
  });

  if (line === 1) {
    test("commands and tools work after a prompt with a JSON schema", async () => {
      const session = await host.session({ files });
      const model = host.modelRef(SONNET);
      const send = (text: string, more = {}) =>
        session.api("POST", `/session/${session.id}/message`, {
          model,
          parts: [{ type: "text", text }],
          ...more,
        });
      await session.prompt("Read", [read("a.ts"), read("b.ts")]);
      host.model.play(session.id, [call("discard", { ids: ["1"] })]);
      await send("As JSON", { format: { type: "json_schema", schema: { type: "object" } } });
      expect(session.lastRequest.calls.at(-1)).toMatchObject({ tool: "discard", isError: false });
      await host.driver.command(session, "dcp", "sweep #2", model);
      await send("Go on");
      expect(session.lastRequest.text).not.toContain(lastLine("b"));
    });

    test("opencode run prints a command's answer", async () => {
      const { directory } = await host.session();
      expect(await host.run(["run", "--command", "dcp", "manual", "on"], directory)).toMatch(/manual mode/i);
    });
  } else {
    test("a tool that code has called is protected, also after a restart", async () => {
      const jira = { type: "local", command: [process.execPath, join(folder, "jira.mjs")] };
      const session = await host.session({
        files,
        config: { mcp: { servers: { jira } } },
        dcp: { protectedTools: ["jira_*"] },
      });
      const ticket = call("execute", { code: "return await tools.jira.ticket({})" });
      // The server connects in the background.
      await vi.waitFor(async () => {
        const trial = await host.session({ directory: session.directory });
        await trial.prompt("Try", [ticket]);
        expect(trial.lastRequest.results[0]).not.toContain("Unknown tool");
      }, 10_000);
      await session.prompt("Get it", [ticket, read("a.ts")]);
      for (const restarts of [false, true]) {
        if (restarts) await host.restart();
        await session.command("/dcp sweep 1-2");
        await session.prompt("Go on");
        expect(session.lastRequest.results[0]).toContain(lastLine("ticket"));
        expect(session.lastRequest.results[1]).not.toContain(lastLine("a"));
      }
    });

    test("a request that keeps the cache warm is the pruned one", async () => {
      const session = await host.session({
        files,
        config: { warming: { interval: "1 second", duration: "3 seconds" } },
      });
      await session.prompt("Read", [read("a.ts")]);
      await session.command("/dcp sweep #1");
      const [pruned] = await session.prompt("Go on");
      await vi.waitFor(() => expect(session.lastRequest).not.toBe(pruned), 10_000);
      expect(session.lastRequest.text).not.toContain(lastLine("a"));
      expect(session.lastRequest.startsWith(pruned)).toBe(true);
    });
  }

  test.each([
    ["ours", "theirs"],
    ["theirs", "ours"],
  ])("with two tools named recall, %s first, nothing is lost", async (...order) => {
    const otherPlugins = order.map((name) => pathToFileURL(join(folder, name)).href);
    const own = await startHost(line, { plugin: false, otherPlugins });
    const session = await own.session({ files: { ...files, "key.sh": "seq -f 'key %g' 500" } });
    await session.prompt("Go", [shell("bash key.sh"), read("a.ts")]);
    await session.command("/dcp sweep 1-2");
    await session.prompt("Go on", line === 2 || order[0] === "ours" ? [call("recall", {})] : []);
    const [key, file, theirs = "Theirs"] = session.lastRequest.results;
    expect(key).toContain("key 250\n");
    expect(file).toContain("removed");
    expect(file).not.toContain("recall");
    expect(theirs).toBe("Theirs");
    expect(own.toasts.join()).toContain('also defines the tool "recall"');
  });
});
