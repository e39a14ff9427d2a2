import { chmodSync, realpathSync, utimesSync } from "node:fs";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { readSessionFile } from "../../cli/replay/input/session-file.ts";
import { v1 } from "../host-opencode/builders.ts";
import { claude, codex, jsonLines, pi, READS_TWICE, timeOfRow } from "./replay-log-builders.ts";
import { exportOf, useReplay } from "./replay-support.ts";

const { replay, report, write, at } = useReplay();

const USAGE = { input: 10, cacheRead: 2000, cacheWrite: 300, output: 5 };
const text = (words: string) => ({ type: "text", text: words });

async function read(content: object[] | string | Buffer) {
  write({ log: Array.isArray(content) ? jsonLines(content) : content });
  return readSessionFile(at("log"));
}

/** One line for each message: who speaks, what they say, and each call with its result. */
async function outline(rows: object[]) {
  return (await read(rows)).messages.map(({ role, isAutomatic, isSummary, isManual, texts, calls }) => {
    const speaker = isSummary ? `${isManual ? "manual " : ""}summary` : isAutomatic ? "agent" : role;
    return `${speaker}: ${[...texts, ...calls.map(({ tool, result }) => `${tool} > ${result}`)].join(" | ")}`;
  });
}

describe.each(Object.entries(READS_TWICE))("a log of %s", (agent, rowsIn) => {
  const LOG = jsonLines(rowsIn());

  it("is recognised by its content, and its tools are understood", async () => {
    write({ "session.txt": LOG });
    expect((await report("~/session.txt")).sessions).toMatchObject([
      { agent, title: "Look at a.ts", requests: 3, prompts: 1, strategies: [{ results: 1 }] },
    ]);
  });

  it("gives the same session however it was saved, and while it is being written", async () => {
    const clean = await read(LOG);
    const unknown = '{"type":"hologram","message":7,"payload":[]}\n';
    for (const content of [
      gzipSync(LOG),
      zstdCompressSync(LOG),
      Buffer.concat([LOG.slice(0, 500), LOG.slice(500)].map((part) => zstdCompressSync(part))),
      `\uFEFF${LOG.replaceAll("\n", "\r\n\r\n")}`,
      Buffer.from(`\uFEFF${LOG}`, "utf16le"),
      unknown + LOG + unknown,
      LOG + LOG.slice(0, 30),
    ])
      expect(await read(content)).toEqual(clean);
  });

  it("replays without a damaged line, and says so", async () => {
    write({ log: `${LOG.replace("\n", '\n{"type":"mess\n')}{"ty\n` });
    const { code, out, err } = await replay("~/log");
    expect([code, err]).toEqual([0, "~/log: left out 2 damaged lines\n"]);
    expect(out).toContain("3 requests");
  });
});

describe("pi", () => {
  it("is read along its live branch, without failed replies", async () => {
    const rows = pi.log([
      pi.user("one\u2028two"),
      pi.assistant([text("first try")]),
      { ...pi.assistant([text("abandoned")]), parentId: "e0" },
      { type: "branch_summary", summary: "tried", parentId: "e1" },
      pi.assistant([text("overloaded")], { stopReason: "error" }),
      { type: "custom", data: "unseen" },
      { type: "compaction", summary: "so far" },
      { type: "message", message: { role: "bashExecution", command: "ls", output: "a" } },
      pi.assistant([pi.call("c", "bash", {})]),
    ]);
    expect(await outline(rows)).toEqual([
      "user: one\u2028two",
      "assistant: first try",
      "agent: tried",
      "summary: so far",
      "agent: ls\na",
      "assistant: bash > [Tool execution was interrupted]",
    ]);
  });

  it("is read in its first format, which has no ids", async () => {
    const { messages } = await read([
      { type: "session", id: "old", cwd: "/repo" },
      pi.user("Go"),
      pi.assistant([{ type: "thinking", thinking: "hm" }, pi.call("c", "bash", {})], { timestamp: 77 }),
      pi.result("c", "no\n\nCommand exited with code 2", true),
    ]);
    expect(messages[1]).toMatchObject({
      time: 77,
      usage: USAGE,
      reasoning: ["hm"],
      calls: [{ status: "completed", exitCode: 2 }],
    });
  });
});

describe("Claude Code", () => {
  it("joins the rows of a response, with the results of its parallel calls", async () => {
    const image = { type: "image", source: { data: "x".repeat(1000) } };
    const { messages } = await read(
      claude.log([
        claude.user("Go"),
        claude.block("msg_1", { type: "thinking", thinking: "" }),
        claude.block("msg_1", claude.call("a", "Bash", {})),
        claude.result("a", "Exit code 3\nno", {}, true),
        { ...claude.block("msg_1", claude.call("b", "Read", {}), { output_tokens: 90 }), parentUuid: "r2" },
        claude.result("b", [image], { parentUuid: "r4" }),
        claude.block("msg_2", text("Done")),
      ]),
    );
    expect(messages.slice(1)).toMatchObject([
      {
        time: timeOfRow(1),
        usage: { ...USAGE, output: 90 },
        reasoning: [""],
        calls: [
          { status: "completed", exitCode: 3 },
          { status: "completed", attachments: [expect.any(String)] },
        ],
      },
      { time: timeOfRow(6), texts: ["Done"] },
    ]);
  });

  it("leaves out rewound turns, subagents, repeated rows and its own errors", async () => {
    const answer = { ...claude.block("msg_1", text("one")), uuid: "r1", timestamp: "2026-04-01T00:00:02Z" };
    const rows = claude.log([
      claude.user("first"),
      answer,
      claude.user("regretted"),
      claude.block("msg_2", text("two")),
      claude.user("second", { parentUuid: "r1" }),
      claude.user("a subagent's task", { isSidechain: true }),
      answer,
      claude.block("e", text("API Error"), {}, "<synthetic>"),
      {
        type: "system",
        subtype: "compact_boundary",
        parentUuid: null,
        compactMetadata: { trigger: "manual" },
      },
      claude.user("so far", { isCompactSummary: true }),
      claude.user("<local-command-stdout>Compacted</local-command-stdout>"),
      claude.user("a skill", { isMeta: true }),
    ]);
    expect(await outline(rows)).toEqual([
      "user: first",
      "assistant: one",
      "user: second",
      "manual summary: so far",
      "agent: <local-command-stdout>Compacted</local-command-stdout>",
      "agent: a skill",
    ]);
  });

  it("takes a slash command that reaches the model for a prompt", async () => {
    const rows = claude.log([
      claude.user("<command-name>/clear</command-name>"),
      claude.user(
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>a <b></command-args>",
      ),
    ]);
    expect(await outline(rows)).toEqual(["agent: <command-name>/clear</command-name>", "user: /fix a <b>"]);
  });

  it("keeps steps apart where every id was redacted", async () => {
    const step = (n: number) => [
      claude.block("REDACTED", claude.call("REDACTED", "Bash", {}), { input_tokens: n }),
      claude.result("REDACTED", `out ${n}`),
    ];
    const rows = claude.log([claude.user("Go"), ...step(1), ...step(2)], { uuid: "REDACTED" });
    expect(await outline(rows)).toEqual(["user: Go", "assistant: Bash > out 1", "assistant: Bash > out 2"]);
  });
});

describe("Codex", () => {
  it("counts each text and each usage once, and undoes a rolled-back turn", async () => {
    const rows = codex.log([
      codex.message("developer", "rules"),
      codex.message("user", "<environment_context>here</environment_context>"),
      codex.message("user", "Go"),
      codex.event("user_message", { message: "Go" }),
      codex.event("token_count", { info: null }),
      codex.item("reasoning", { summary: [], encrypted_content: "x" }),
      codex.item("custom_tool_call", { name: "apply_patch", input: "*** Begin Patch", call_id: "p" }),
      codex.usage(1),
      codex.item("custom_tool_call_output", { call_id: "p", output: "patched" }),
      codex.message("assistant", "Done"),
      codex.usage(1),
      codex.usage(2, 200_000),
      { type: "compacted", payload: { message: "", replacement_history: [] } },
      codex.message("user", "regretted"),
      codex.message("assistant", "undone"),
      codex.event("thread_rolled_back", { num_turns: 1 }),
    ]);
    expect(await outline(rows)).toEqual([
      "agent: rules",
      "agent: <environment_context>here</environment_context>",
      "user: Go",
      "assistant: apply_patch > patched",
      "assistant: Done",
      "summary: ",
    ]);
    expect((await read(rows)).messages.slice(3, 5)).toMatchObject([
      { model: { modelId: "gpt-5.4" }, usage: { input: 310, cacheRead: 2000 }, reasoning: [""] },
      { usage: { input: 198_000 } },
    ]);
  });
});

describe("an agent's folder", () => {
  it("stands for the logs below it, and what else it holds is no error", async () => {
    write({
      "in/2026/04/01/rollout.jsonl": jsonLines(READS_TWICE.Codex()),
      "in/cc.jsonl": jsonLines(READS_TWICE["Claude Code"]()),
      "in/cc/subagents/agent-a.jsonl": jsonLines(
        READS_TWICE["Claude Code"]().map((row) => ({ ...row, isSidechain: true, agentId: "a" })),
      ),
      "in/history.jsonl": jsonLines([{ display: "a" }, { display: "b" }]),
      "in/sessions-index.json": { entries: [] },
    });
    const { code, out, err } = await replay("~/in");
    expect(out).toContain("2 sessions: 6 requests");
    expect(out).toContain("There is no plugin for Codex or Claude Code.");
    expect(err.trim().split("\n")).toEqual([
      expect.stringMatching(/^skipped .*agent-a.jsonl: a subagent's/),
      expect.stringMatching(/^skipped .*history.jsonl: neither/),
      expect.stringMatching(/^skipped .*sessions-index.json: neither/),
    ]);
    expect(code).toBe(0);
  });
});

describe("--recent", () => {
  function enterProject() {
    write({ "project/.git/HEAD": "", "project/src/.keep": "" });
    const project = realpathSync(at("project"));
    vi.stubEnv("PATH", at("nowhere"));
    vi.spyOn(process, "cwd").mockReturnValue(`${project}/src`);
    return project;
  }

  it("takes the project's latest sessions from every installed agent, and says where it found them", async () => {
    const project = enterProject();
    vi.stubEnv("CODEX_HOME", at("codex"));
    const oldestFirst = {
      ".pi/agent/sessions/--p--/old.jsonl": READS_TWICE.pi(project),
      ".claude/projects/-p/1.jsonl": READS_TWICE["Claude Code"](`${project}/docs`),
      "codex/archived_sessions/rollout-1.jsonl": READS_TWICE.Codex(project),
      "codex/sessions/2026/04/01/rollout-2.jsonl": READS_TWICE.Codex(`${project}-other`),
      "codex/sessions/2026/04/01/rollout-3.jsonl": codex.log([], {
        cwd: project,
        source: { subagent: "review" },
      }),
      ".claude/projects/-p/2.jsonl": [{ type: "summary", summary: "A title", leafUuid: "x" }],
    };
    for (const [index, [path, rows]] of Object.entries(oldestFirst).entries()) {
      write({ [path]: jsonLines(rows) });
      utimesSync(at(path), index + 1, index + 1);
    }
    const { code, out, err } = await replay("--recent", "2", "--json");
    expect(err).toBe("This project's latest 2 sessions: 0 in pi, 1 in Claude Code and 1 in Codex.\n");
    expect(JSON.parse(out).sessions).toMatchObject([{ agent: "Codex" }, { agent: "Claude Code" }]);
    expect(code).toBe(0);
  });

  it("asks Kilo for its sessions, without loading its plugins", async () => {
    enterProject();
    write({
      "nowhere/kilo": `#!/bin/sh
case "$*" in
  --version) echo 7.7.9 ;;
  "session list --pure --format json --max-count 1") echo '[{"id":"ses_1","updated":1}]' ;;
  "export --pure ses_1") echo '${JSON.stringify(exportOf([v1.user("u0"), v1.assistant("a1", [v1.text("Hi")])]))}' ;;
  *) exit 1 ;;
esac`,
    });
    chmodSync(at("nowhere/kilo"), 0o755);
    expect((await report("--recent", "1")).sessions).toMatchObject([{ agent: "Kilo", requests: 1 }]);
  });

  it("follows pi's setting for its folder", async () => {
    const project = enterProject();
    write({
      ".pi/agent/settings.json": { sessionDir: "~/logs" },
      "logs/1.jsonl": jsonLines(READS_TWICE.pi(project)),
    });
    expect((await report("--recent", "5")).sessions).toMatchObject([{ agent: "pi" }]);
  });

  it.each([
    [{}, "found none of OpenCode, Kilo, pi, Claude Code and Codex"],
    [{ ".codex/sessions/.keep": "" }, "project/src in Codex. Run this in a project's folder"],
  ])("says where it looked in vain", async (files, cause) => {
    enterProject();
    write(files);
    expect(await replay("--recent", "5")).toEqual({ code: 1, out: "", err: expect.stringContaining(cause) });
  });
});
