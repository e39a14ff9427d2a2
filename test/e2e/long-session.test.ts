import { describe, expect, test } from "vitest";
import {
  BOUND_OPUS,
  cacheBreaks,
  DEEPSEEK,
  GPT,
  LINES,
  SONNET,
  useHost,
  type ModelRequest,
  type Session,
} from "./support/index.ts";
import { taskFiles, tasks, work } from "./support/workload.ts";

const TASKS = 12;
const MODELS = [SONNET, BOUND_OPUS, DEEPSEEK, GPT];
const limit = { context: 48_000, output: 4_000 };
const models = Object.fromEntries(MODELS.map((id) => [id, { limit }]));

const answersIn = (request: ModelRequest) =>
  request.texts("assistant").filter((text) => text.endsWith("done."));

/** Every prune made the request smaller and left all prompts and closing answers in place. Returns the prunes. */
function expectSoundPrunes({ requests, compactions }: Session) {
  expect(compactions).toHaveLength(0);
  const prunes = cacheBreaks(requests);
  for (const pruned of prunes) {
    const before = requests[requests.indexOf(pruned) - 1];
    expect(pruned.tokens).toBeLessThan(before.tokens);
    expect(pruned.system).toBe(before.system);
    expect(pruned.ofType("tool")).toEqual(before.ofType("tool"));
    expect(pruned.prompts.slice(0, before.prompts.length)).toEqual(before.prompts);
    expect(answersIn(pruned).slice(0, answersIn(before).length)).toEqual(answersIn(before));
  }
  return prunes;
}

describe.each(LINES)("a strict provider accepts, from OpenCode %i,", (line) => {
  const host = useHost(line, { models });
  const open = (model: string) => host.session({ model, files: taskFiles(TASKS) });

  test.each(MODELS)("a session far beyond the window on %s, pruned a few times", async (model) => {
    const session = await open(model);
    await work(session, TASKS);

    const prunes = expectSoundPrunes(session);
    expect(prunes.length).toBeGreaterThanOrEqual(2);
    expect(prunes.length).toBeLessThanOrEqual(6);
    expect((await session.storedResults()).join()).not.toContain("[dcp");
    if (model === BOUND_OPUS) {
      expect(prunes.map((request) => request.blocks.at(-1)!.type)).toEqual(prunes.map(() => "text"));
    } else {
      const answers = session.lastRequest.blocks.filter(({ role }) => role === "assistant");
      expect(session.lastRequest.ofType("thinking")).toHaveLength(
        new Set(answers.map(({ message }) => message)).size,
      );
    }
  });

  test.each([SONNET, BOUND_OPUS])("a single turn that outgrows the window of %s", async (model) => {
    const session = await open(model);
    await session.prompt("Do every task", tasks(8));

    expect(expectSoundPrunes(session)).not.toHaveLength(0);
  });

  test("bound thinking through sweep, restart, fork, restore, undo, a model switch and compaction", async () => {
    const session = await open(BOUND_OPUS);
    await work(session, 2);
    await session.command("/dcp sweep 8");
    await work(session, 1, { first: 3 });
    expect(cacheBreaks(session.requests)).toHaveLength(1);

    await host.restart();
    await work(session, 1, { first: 4 });
    expect(cacheBreaks(session.requests)).toHaveLength(1);

    const fork = await session.fork();
    await work(fork, 1, { first: 5 });
    expect(fork.requests[0].results).toEqual(session.lastRequest.results);

    await session.command("/dcp restore all");
    await work(session, 1, { first: 6 });
    expect(session.lastRequest.text).toContain("build 1: compiled unit 100 ");

    await session.revert("Do task 4");
    await work(session, 1, { first: 7 });
    await work(session, 1, { first: 8, model: DEEPSEEK });
    await work(session, 1, { first: 9, model: BOUND_OPUS });
    await session.compact();
    await work(session, 1, { first: 10 });
    expect(session.lastRequest.text).toContain("Build 10 will tell.");
  });
});
