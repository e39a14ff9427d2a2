/** Plays a story against one adapter, and checks every promise on every request. */
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { PROTECTED_FILE, type Action, type CallAction, type Story } from "./actions.ts";
import * as promises from "./promises.ts";
import type { Block, Driver, Exchange, Turn, World } from "../driver.ts";

interface Session {
  id: string;
  turns: Turn[];
  model: string;
  /** Absent once the host itself has changed the history. */
  previous?: Block[];
  mayRestore: boolean;
  /** The original behind each handle that the model has seen. */
  handles: Map<string, string>;
}

/** How often the interesting things happened, so that a test can tell that its checks had work to do. */
export type Coverage = Record<"requests" | "pointers" | "removals" | "droppedThoughts" | "recalls", number>;

let sessionCount = 0;

export class Simulation {
  private readonly driver: Driver;
  private readonly sessions: Session[] = [];
  private readonly thoughts = new Map<string, promises.Thought>();
  private readonly problems: string[] = [];
  private session: Session;
  private opening: string | undefined;
  private turnCount = 0;
  private now = Date.UTC(2027, 0, 1);

  constructor(
    private readonly story: Story,
    createDriver: (world: World) => Driver,
    private readonly home: string,
    private readonly coverage: Coverage,
  ) {
    this.session = this.open([], story.model);
    this.driver = createDriver({
      directory: home,
      problems: this.problems,
      stored: (id) => this.sessions.find((session) => session.id === id)!.turns,
      options: {
        debug: true,
        protectedFilePatterns: [PROTECTED_FILE],
        workers: { deadlineMs: 50_000, strategyTimeoutMs: 20_000 },
        // Stories are short, so results have to age quickly.
        strategies: {
          stale: { fileSteps: 4, otherSteps: 2, recentSteps: 1 },
          supersedeWrites: { enabled: story.supersedeWrites },
        },
      },
    });
  }

  async play() {
    const clock = vi.spyOn(Date, "now").mockImplementation(() => this.now);
    await this.driver.start();
    try {
      await this.prompt("Start.");
      for (const action of this.story.actions) await this.act(action);
      expect(this.problems).toEqual([]);
    } finally {
      await this.driver.stop();
      clock.mockRestore();
      rmSync(join(this.home, "data"), { recursive: true, force: true });
    }
  }

  private async act(action: Action) {
    const { session } = this;
    switch (action.kind) {
      case "step": {
        const turn = this.answer(action.thinks);
        for (const call of action.calls) turn.calls.push(await this.call(call, turn));
        return this.request(action.overlaps);
      }
      case "prompt":
        if (!action.afterAbort) this.answer(true).text = "Done.";
        session.model = action.model ?? session.model;
        return this.prompt(action.words);
      case "pause":
        this.now += action.minutes * 60_000;
        return;
      case "command": {
        const { name, pick } = action;
        const argument = {
          sweep: String(1 + (pick % 5)),
          restore: this.handle(pick),
          pin: this.handle(pick),
          manual: pick % 3 ? "off" : "on",
        }[name as string];
        session.mayRestore ||= name === "restore" || name === "pin";
        return this.driver.command(session.id, `${name} ${argument ?? ""}`.trim());
      }
      case "compact": {
        const sinceSummary =
          session.turns.length - 1 - session.turns.findLastIndex(({ isSummary }) => isSummary);
        this.add("user").tail = Math.min(action.tail, sinceSummary - 1);
        Object.assign(this.add("assistant"), { text: "Summary", isSummary: true });
        session.previous = undefined;
        return this.prompt("Continue.");
      }
      case "undo":
        session.turns = this.beforePrompt(action.pick);
        session.previous = undefined;
        return this.prompt("Try again.");
      case "fork": {
        const turns = structuredClone(action.pick % 2 ? session.turns : this.beforePrompt(action.pick));
        this.session = this.open(turns, session.model);
        for (const turn of turns) turn.id = `${this.session.id}_${turn.id}`;
        this.session.mayRestore = session.mayRestore;
        return this.prompt("Another way.");
      }
      case "switch":
        this.session = this.sessions[action.pick % this.sessions.length]!;
        return;
      case "restart":
        await this.driver.stop();
        return this.driver.start();
    }
  }

  private open(turns: Turn[], model: string) {
    const session = { id: `ses_${++sessionCount}`, turns, model, mayRestore: false, handles: new Map() };
    this.sessions.push(session);
    return session;
  }

  private add(role: Turn["role"]) {
    const turn: Turn = {
      id: `msg_${++this.turnCount}`,
      role,
      time: (this.now += 1000),
      model: this.session.model,
      calls: [],
    };
    this.session.turns.push(turn);
    return turn;
  }

  private answer(thinks: boolean) {
    const turn = this.add("assistant");
    if (!thinks) return turn;
    turn.thinking = `thought ${turn.id}`;
    this.thoughts.set(turn.thinking, {
      isBound: turn.model === "claude-opus-5-5",
      ...promises.originOf(this.session.previous!),
    });
    return turn;
  }

  private prompt(text: string) {
    this.add("user").text = text;
    return this.request(false);
  }

  private beforePrompt(pick: number) {
    const { turns } = this.session;
    const prompts = turns.filter(({ role, text }) => role === "user" && text !== undefined);
    return turns.slice(0, turns.indexOf(prompts.at(-1 - (pick % Math.min(3, prompts.length)))!));
  }

  private handle(pick: number) {
    const handles = [...this.session.handles.keys()];
    return handles.at(-1 - (pick % Math.min(8, handles.length))) ?? "999";
  }

  private async call(action: CallAction, turn: Turn): Promise<Exchange> {
    if (!("pick" in action)) return this.driver.exchange(action);
    const { tool } = action;
    const id = this.handle(action.pick);
    const input = {
      recall: { id },
      discard: { ids: [id] },
      extract: { ids: [id], distillation: ["Nothing\nof note"] },
    }[tool];
    const reply = await this.driver.tool(this.session.id, turn.id, tool, input).then(
      (output) => ({ output, status: "completed" as const }),
      ({ message }) => ({ output: message, status: "error" as const }),
    );
    return { tool, input, images: [], ...reply };
  }

  private async request(overlaps: boolean) {
    const { session, driver, coverage } = this;
    const prunesBefore = this.prunes();
    const finished: Awaited<ReturnType<Driver["request"]>>[] = [];
    const send = async () => finished.push(await driver.request(session.id, session.model));
    await Promise.all([send(), overlaps && send()]);
    const { sent, whole } = finished.at(-1)!;
    const { blocks } = sent;
    const isPrune = this.prunes() > prunesBefore;
    if (!isPrune) expect(finished[0]!.sent).toEqual(sent);

    expect(sent.opening).toBe((this.opening ??= sent.opening));
    promises.wordsAndCallsStay(blocks, whole);
    promises.reasoningIsLegal(blocks, whole, this.thoughts);
    if (session.previous && !isPrune)
      promises.prefixIsKept(blocks, session.previous, whole, session.mayRestore);
    const exchanges = promises.pairs(blocks, whole);
    promises.noPointerDangles(exchanges);
    for (const exchange of exchanges) {
      promises.nothingIsReworded(exchange);
      promises.protectedIsUntouched(exchange);
      await this.checkHandle(exchange);
    }

    session.previous = blocks;
    coverage.requests++;
    coverage.pointers += exchanges.filter(({ sent }) => /^\[dcp .*: see /m.test(sent.text)).length;
    coverage.removals += exchanges.filter(({ sent }) => promises.isRemoved(sent.text)).length;
    coverage.droppedThoughts += whole.length - blocks.length;
  }

  /** A handle names one result for ever, and recall gives that result back. */
  private async checkHandle({ sent, original }: promises.Pair) {
    const { id: sessionId, handles, previous } = this.session;
    const handle = sent.text === original.text ? undefined : promises.handleOf(sent.text);
    if (!handle) return;
    expect(handles.get(handle) ?? original.text).toBe(original.text);
    handles.set(handle, original.text);
    const isNew = !previous?.some((block) => block.kind === "result" && block.text === sent.text);
    if (!isNew || sent.text.startsWith(original.text)) return;
    expect(await this.driver.tool(sessionId, "msg_check", "recall", { id: handle })).toContain(original.text);
    this.coverage.recalls++;
  }

  private prunes() {
    try {
      return (
        readFileSync(join(this.home, "data", "dcp-kernel", "dcp.log"), "utf8").split('"msg":"pruned"')
          .length - 1
      );
    } catch {
      return 0;
    }
  }
}
