/** Plays a story in one host, and checks every promise on every request. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Call } from "../../../kernel/index.ts";
import { call } from "../../kernel/chat.ts";
import { App, Chat, type Sent } from "../chat.ts";
import { BOUND_OPUS, SMALL_LOCAL, type Block, type Host } from "../driver.ts";
import { PROTECTED_FILE, type Action, type CallAction, type Story } from "./actions.ts";
import { toCall } from "./calls.ts";
import * as promises from "./promises.ts";

class Session extends Chat {
  /** Absent once the host itself has changed the history. */
  previous?: Block[];
  mayRestore = false;
  /** What undos have left behind. A host whose history is a tree can go back there. */
  readonly branches: Pick<Session, "messages" | "previous">[] = [];
  /** The original behind each handle that the model has seen. */
  readonly handles = new Map<string, string>();
}

/** How often the interesting things happened, so that a test can tell that its checks had work to do. */
export type Coverage = Record<
  "requests" | "pointers" | "removals" | "droppedThoughts" | "recalls" | "folded",
  number
>;

export class Simulation {
  private readonly app: App;
  private readonly thoughts = new Map<string, promises.Thought>();
  private session: Session;
  private hasMetSmallWindow = false;
  private opening: string | undefined;

  constructor(
    private readonly story: Story,
    host: Host,
    private readonly coverage: Coverage,
  ) {
    const config = {
      debug: true,
      protectedFilePatterns: [PROTECTED_FILE],
      // Stories are short, so results have to age quickly.
      strategies: {
        stale: { fileSteps: 4, otherSteps: 2, recentSteps: 1 },
        fold: { enabled: story.folds, recentSteps: 1 },
        supersedeWrites: { enabled: story.supersedeWrites },
      },
    };
    this.app = new App(host, { config, builtIns: true });
    this.session = Object.assign(new Session(this.app), { model: story.model });
  }

  async play() {
    await this.app.start();
    try {
      await this.prompt("Start.");
      for (const action of this.story.actions) await this.act(action);
      expect(this.app.problems).toEqual([]);
      expect(this.app.prompts, "a notice reached the model").toEqual([]);
    } finally {
      await this.app.close();
    }
  }

  private async act(action: Action) {
    const { session } = this;
    switch (action.kind) {
      case "step": {
        const { calls } = this.answer(action.thinks);
        for (const each of action.calls) calls.push(await this.call(each));
        return this.request(action.overlaps);
      }
      case "prompt":
        if (!action.afterAbort) this.answer(true);
        session.model = action.model ?? session.model;
        return this.prompt(action.words);
      case "pause":
        this.app.now += action.minutes * 60_000;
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
        return session.type(`${name} ${argument ?? ""}`.trim());
      }
      case "compact": {
        const sinceSummary =
          session.messages.length - 1 - session.messages.findLastIndex(({ isSummary }) => isSummary);
        session.compact(Math.min(action.tail, sinceSummary - 1));
        session.previous = undefined;
        return this.prompt("Continue.");
      }
      case "undo":
        session.branches.push({ messages: session.messages, previous: session.previous });
        session.messages = this.beforePrompt(action.pick);
        session.previous = undefined;
        return this.prompt("Try again.");
      case "revisit": {
        const { branches, messages, previous } = session;
        if (branches.length === 0) return;
        const [branch] = branches.splice(action.pick % branches.length, 1, { messages, previous });
        Object.assign(session, branch);
        this.answer(true);
        return this.prompt("Back here.");
      }
      case "fork": {
        const kept = structuredClone(action.pick % 2 ? session.messages : this.beforePrompt(action.pick));
        const fork = Object.assign(new Session(this.app), {
          model: session.model,
          mayRestore: session.mayRestore,
        });
        fork.messages = kept.map((message) => ({ ...message, id: `${fork.id}_${message.id}` }));
        this.session = fork;
        return this.prompt("Another way.");
      }
      case "switch":
        this.session = this.app.chats[action.pick % this.app.chats.length] as Session;
        return;
      case "restart":
        return this.app.restart();
    }
  }

  private answer(thinks: boolean) {
    const message = this.session.add("assistant");
    message.text = `Step ${message.id}`;
    if (!thinks) return message;
    message.thinking = `thought ${message.id}`;
    this.thoughts.set(message.thinking, {
      isBound: message.model === BOUND_OPUS,
      ...promises.originOf(this.session.previous!),
    });
    return message;
  }

  private prompt(text: string) {
    const message = this.session.add("user");
    message.text = `${text} ${message.id}`;
    return this.request(false);
  }

  private beforePrompt(pick: number) {
    const { messages } = this.session;
    const prompts = messages.filter(({ role, text }) => role === "user" && text !== undefined);
    return messages.slice(0, messages.indexOf(prompts.at(-1 - (pick % Math.min(3, prompts.length)))!));
  }

  private handle(pick: number) {
    const handles = [...this.session.handles.keys()];
    return handles.at(-1 - (pick % Math.min(8, handles.length))) ?? "999";
  }

  private async call(action: CallAction): Promise<Call> {
    if (!("pick" in action)) return toCall(action, this.app.host);
    const { tool } = action;
    const id = this.handle(action.pick);
    const input = {
      recall: { id },
      discard: { ids: [id] },
      extract: { ids: [id], distillation: ["Nothing\nof note"] },
    }[tool];
    return this.session.execute(tool, input).then(
      ({ text }) => call(tool, input, text),
      ({ message }) => call(tool, input, message, { status: "error" }),
    );
  }

  private async request(overlaps: boolean) {
    const { session, coverage } = this;
    this.hasMetSmallWindow ||= session.model === SMALL_LOCAL;
    const prunesBefore = this.prunes();
    const finished: Sent[] = [];
    const send = async () => finished.push(await session.send());
    await Promise.all([send(), overlaps && send()]);
    const sent = finished.at(-1)!;
    const { blocks } = sent;
    const whole = promises.withFoldsOf(blocks, sent.whole, this.hasMetSmallWindow);
    const isPrune = this.prunes() > prunesBefore;
    if (!isPrune) expect(finished[0]).toEqual(sent);

    expect(sent.opening).toBe((this.opening ??= sent.opening));
    promises.wordsAndCallsStay(blocks, whole);
    promises.reasoningIsLegal(blocks, whole, this.thoughts);
    // A restored call brings its step back, which moves all that follows.
    const mayUnfold = session.mayRestore && session.previous?.some(promises.isNote);
    if (session.previous && !isPrune && !mayUnfold)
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
    coverage.folded += Number(blocks.some(promises.isNote));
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
    const { text } = await this.app.driver.tool(sessionId, "msg_check", "recall", { id: handle });
    expect(text).toContain(original.text);
    this.coverage.recalls++;
  }

  private prunes() {
    try {
      return (
        readFileSync(join(this.app.dataDirectory, "dcp.log"), "utf8").split(/"msg":"(?:pruned|folded)"/)
          .length - 1
      );
    } catch {
      return 0;
    }
  }
}
