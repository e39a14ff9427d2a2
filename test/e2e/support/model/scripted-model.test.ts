import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { BOUND_OPUS, catalog, DEEPSEEK, SONNET } from "./catalog.ts";
import { call, think } from "./script.ts";
import { ScriptedModel } from "./scripted-model.ts";

let provider: ScriptedModel;
beforeEach(async () => {
  provider = new ScriptedModel(catalog({ tiny: { limit: { context: 50, output: 10 } } }));
  await provider.start();
});
afterEach(() => provider.stop());

async function send(model: string, messages: object[], extra = {}) {
  const response = await fetch(`${provider.url}/${model === DEEPSEEK ? "chat/completions" : "messages"}`, {
    method: "POST",
    headers: { "x-opencode-session-id": "session" },
    body: JSON.stringify({ model, messages, ...extra }),
  });
  return { status: response.status, text: await response.text(), usage: provider.requests.at(-1)!.usage };
}

async function verdict(...request: Parameters<typeof send>) {
  const { status, text } = await send(...request);
  return status === 200 ? "accepted" : JSON.parse(text).error.message;
}

const text = (text: string) => ({ type: "text", text });
const marked = (words: string) => ({ ...text(words), cache_control: { type: "ephemeral" } });
const use = (id: string, input: unknown = {}) => ({ type: "tool_use", id, name: "read", input });
const result = (id: string, content = "file") => ({ type: "tool_result", tool_use_id: id, content });
const user = (...content: object[]) => ({ role: "user", content });
const assistant = (...content: object[]) => ({ role: "assistant", content });
const go = user(text("Go"));

describe("over the Anthropic protocol", () => {
  test.each([
    ["parallel calls", [go, assistant(use("a"), use("b")), user(result("a"), result("b"))], /accepted/],
    ["a call without a result", [go, assistant(use("a"), use("b")), user(result("a"))], /call b/],
    ["a result without a call", [go, assistant(text("Hi")), user(result("a"))], /result a/],
    ["two results of one call", [go, assistant(use("a")), user(result("a"), result("a"))], /result a/],
    ["text before a result", [go, assistant(use("a")), user(text("Hi"), result("a"))], /call a/],
    ["arguments that are no object", [go, assistant(use("a", "gone")), user(result("a"))], /not an object/],
    ["a final assistant message", [go, assistant(text("Hi"))], /ends with an assistant/],
    ["no user text", [assistant(use("a")), user(result("a"))], /no user message/],
    ["an empty message", [go, assistant(), go], /message 1 is empty/],
    ["blank text", [user(text(" \n"))], /empty text/],
    ["an empty result", [go, assistant(use("a")), user(result("a", ""))], /empty result/],
    ["half an emoji in a result", [go, assistant(use("a")), user(result("a", "\ud83d"))], /surrogate/],
    [
      "half an emoji in arguments",
      [go, assistant(use("a", { x: ["\ud83d"] })), user(result("a"))],
      /surrogate/,
    ],
    ["four breakpoints", [user(...[..."abcd"].map(marked))], /accepted/],
    ["five breakpoints", [user(...[..."abcde"].map(marked))], /5 cache breakpoints/],
    ["unsigned thinking", [go, assistant({ type: "thinking", thinking: "Hm" }), go], /no signature/],
  ])("judges %s", async (_, messages, expected) => {
    expect(await verdict(SONNET, messages)).toMatch(expected);
  });

  test("a refusal is reported to the test, an overflow unless it is expected", async () => {
    const long = [user(text("word ".repeat(60)))];
    expect(await verdict("tiny", long)).toBe("prompt is too long: 61 tokens > 50 maximum");
    expect(() => provider.assertNoRefusal()).toThrow("too long");
    await send("tiny", long);
    expect(() => provider.assertNoRefusal({ mayOverflow: true })).not.toThrow();
    await send(SONNET, [user(text(""))]);
    expect(() => provider.assertNoRefusal({ mayOverflow: true })).toThrow("empty text");
  });

  test("the cache serves what ended at a breakpoint within the lookback, until it expires", async () => {
    const opening = "one two three";
    const readAfter = async (gap: number) => {
      const filler = Array.from({ length: gap }, () => text(`gap ${gap}`));
      return (await send(SONNET, [user(text(opening), ...filler, marked("end"))])).usage.cacheRead;
    };
    const { usage } = await send(SONNET, [user(marked(opening), text("four"))]);
    expect(usage).toMatchObject({ cacheRead: 0, cacheWrite: 3, input: 1 });
    expect(await readAfter(19)).toBe(3);
    expect(await readAfter(20)).toBe(0);
    provider.cache.expire();
    expect(await readAfter(19)).toBe(0);
  });
});

describe("thinking", () => {
  /** Three steps of one turn, each of them a thought, a call and its result. */
  async function converse(model: string) {
    const messages: any[] = [go];
    for (const step of [1, 2, 3]) {
      provider.play("session", [[think(`Thought ${step}`), call("read", {})]]);
      const [, signature] = /"signature":"([^"]+)"/.exec((await send(model, messages)).text)!;
      const thought = { type: "thinking", thinking: `Thought ${step}`, signature };
      messages.push(assistant(thought, use(`call_${step}`)), user(result(`call_${step}`)));
    }
    return messages;
  }

  const prune = (step: number) => (messages: any[]) => (messages[2 * step].content[0].content = "gone");
  const forget = (step: number) => (messages: any[]) => messages[2 * step - 1].content.shift();
  const reword = (messages: any[]) => (messages[1].content[0].thinking = "Other");
  const nextTurn = (messages: any[]) => messages.at(-1).content.push(text("Next"));

  test.each([
    [BOUND_OPUS, "no edit", [], /accepted/],
    [BOUND_OPUS, "an edit after all thinking", [prune(3)], /accepted/],
    [BOUND_OPUS, "an edit before thinking", [prune(1)], /message 3 is bound/],
    [BOUND_OPUS, "an edit with some later thinking left", [prune(1), forget(2)], /message 5 is bound/],
    [BOUND_OPUS, "an edit with all later thinking gone", [prune(1), forget(2), forget(3)], /accepted/],
    [BOUND_OPUS, "the first thought gone", [forget(1)], /accepted/],
    [BOUND_OPUS, "a middle thought gone", [forget(2)], /follows a gap/],
    [SONNET, "an edit before thinking", [prune(1)], /accepted/],
    [SONNET, "a reworded thought", [reword], /does not match its signature/],
    [SONNET, "a thought of the open turn gone", [forget(3)], /without its reasoning/],
    [SONNET, "a thought of an earlier turn gone", [forget(3), nextTurn], /accepted/],
  ])("%s judges %s, even when asked to drop stale blocks", async (model, _, changes, expected) => {
    const messages = await converse(model);
    for (const change of changes) change(messages);
    const thinking = { block_binding: { prefix_mismatch_behavior: "drop_block" } };
    expect(await verdict(model, messages, { thinking })).toMatch(expected);
  });

  test("is bound to the system text too", async () => {
    expect(await verdict(BOUND_OPUS, await converse(BOUND_OPUS), { system: "New" })).toMatch(/is bound/);
  });
});

describe("over the OpenAI protocol", () => {
  const calling = {
    role: "assistant",
    content: "",
    tool_calls: [{ id: "call_1", function: { name: "read", arguments: "{}" } }],
  };
  const reasoned = { ...calling, reasoning_content: "Hm" };
  const answer = { role: "tool", tool_call_id: "call_1", content: "file" };

  test.each([
    ["a call with its reasoning and result", [go, reasoned, answer], /accepted/],
    ["a call of an earlier turn without its reasoning", [go, calling, answer, go], /without its reasoning/],
    ["a call without a result", [go, reasoned, go], /call call_1/],
    ["a result without a call", [go, answer], /result call_1/],
    ["an empty message", [go, { role: "assistant", content: null }, go], /message 1 is empty/],
  ])("judges %s", async (_, messages, expected) => {
    provider.play("session", [[think("Hm"), call("read", {})]]);
    await send(DEEPSEEK, [go]);
    expect(await verdict(DEEPSEEK, messages)).toMatch(expected);
  });

  test("the cache serves the common prefix", async () => {
    await send(DEEPSEEK, [user(text("one two"), text("three"), text("four"))]);
    const { usage } = await send(DEEPSEEK, [user(text("one two"), text("edited"), text("four"))]);
    expect(usage).toMatchObject({ cacheRead: 2, cacheWrite: 0, input: 2 });
  });
});
