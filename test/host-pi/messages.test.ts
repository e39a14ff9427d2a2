import { expect, test } from "vitest";
import { readRequest } from "../../host-pi/messages.ts";
import { describe } from "../../host-shared/index.ts";
import { call, run } from "../kernel/chat.ts";
import { asText, toMessages } from "./builders.ts";

const user = (text: string, time: number) =>
  toMessages({ role: "user", time, text, model: "", calls: [] })[0];
const step = (time: number, ...calls: any[]) => toMessages({ role: "assistant", time, model: "m", calls });
const system = (content: string): any => ({ role: "system", content, timestamp: 0 });
const NO_EDITS = {
  rewrites: new Map(),
  withoutReasoning: new Set(),
  folded: new Set(),
  notes: new Map(),
} as any;

test("only what a provider gets is read, and only a prompt counts as typed", () => {
  const shell = { role: "bashExecution", command: "ls", output: "a.ts" };
  const { messages } = readRequest([
    system("Rules"),
    { role: "compactionSummary", summary: "So far", timestamp: 9 },
    { role: "user", content: "Plain", timestamp: 1 },
    { ...step(2, run("cut off"))[0], stopReason: "aborted" },
    { ...step(3)[0], stopReason: "error" },
    { ...shell, timestamp: 4, excludeFromContext: true },
    { ...shell, timestamp: 5 },
    { role: "branchSummary", summary: "Tried", timestamp: 6 },
    { role: "custom", content: [asText("Hint"), { type: "image" }], timestamp: 6 },
  ]);
  expect(messages).toMatchObject([
    { id: "9", texts: ["So far"], isSummary: true },
    { id: "1", texts: ["Plain"], isAutomatic: false },
    { id: "5", texts: ["ls\na.ts"], isAutomatic: true },
    { id: "6", texts: ["Tried"], isAutomatic: true, isSummary: false },
    { id: "6+1", texts: ["Hint"], isAutomatic: true, attachments: 1 },
  ]);
});

test("a command that fails has completed, one that threw has not, and one without a result is left alone", () => {
  const sources = step(
    1,
    call("bash", {}, "no", { exitCode: 2 }),
    call("bash", {}, "Command timed out", { status: "error" }),
    call("read", {}, "Command exited with code 1", { status: "error" }),
    run("never finished"),
  );
  expect(readRequest(sources.slice(0, -1)).messages[0].calls).toMatchObject([
    { status: "completed", exitCode: 2, isFixed: false },
    { status: "error", exitCode: undefined },
    { status: "error", exitCode: undefined },
    { status: "error", result: "No result provided", isFixed: true },
  ]);
});

test("the files that a script reads are known, and a skill that is read is an instruction", () => {
  const sources = step(
    1,
    call("codemode", {}, "ok"),
    call("read", { path: "skills/pdf/SKILL.md" }, "Do\nthis"),
  );
  sources[1].nestedCalls = { calls: [{ name: "read", arguments: { path: ".env" } }] };
  expect(readRequest(sources).messages[0].calls.map((each) => describe(each, "/app"))).toMatchObject([
    { paths: ["/app/.env"] },
    { instructions: { start: 0, end: 2 } },
  ]);
});

test("a fold takes a step with its results, and leaves system messages where they are", () => {
  const [reply, ...results] = step(2, run("a"), run("b"));
  const changes = [system("New tools"), system("New rules")];
  const sources = [user("Start", 1), reply, results[0], changes[0], results[1], changes[1], user("Next", 5)];
  const request = readRequest(sources);
  const note = { ...user("[dcp note]", 2) };
  const noted = { ...NO_EDITS, notes: new Map([[request.messages[1], "[dcp note]"]]) };
  expect(request.write(noted)).toEqual(sources.toSpliced(5, 0, note));
  const folded = { ...noted, folded: new Set([request.messages[1]]) };
  expect(request.write(folded)).toEqual([sources[0], changes[0], note, changes[1], sources[6]]);
  expect(request.write(folded, 6)).toEqual([sources[6]]);
});
