import { LRUCache } from "lru-cache";
import { MAX_SESSIONS } from "../../host-shared/host-calls.ts";
import type { Runtime } from "../../host-shared/runtime.ts";
import { newestPrompt } from "./history.ts";
import type { OpenCode1 } from "./adapter.ts";
import { readRequest } from "./messages.ts";
import type { OwnTools } from "./own-tools.ts";
import type { StoredMessage } from "./stored.ts";

/** Agents that OpenCode runs for itself, under the id of the user's session. */
const INTERNAL_AGENTS = ["title", "summary", "compaction"];

/** OpenCode 1 builds a request over several hooks, none of which is told all. This joins them. */
export class Requests {
  readonly #compacting = new Set<string>();
  /** For each session, whether its latest request has our tools. */
  readonly #hasTools = new LRUCache<string, boolean>({ max: MAX_SESSIONS });
  #hasSeenMessages = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly host: OpenCode1,
    private readonly ownTools: OwnTools,
  ) {}

  /** Nothing in the messages of a compaction request tells it from any other. */
  expectCompaction(sessionId: string): void {
    this.#compacting.add(sessionId);
  }

  async editMessages(stored: StoredMessage[]): Promise<void> {
    this.#hasSeenMessages = true;
    const sessionId = stored[0]?.info.sessionID;
    if (sessionId === undefined) return;
    const { runtime, host } = this;
    const isCompaction = this.#compacting.delete(sessionId);
    const request = readRequest(stored);
    const prompt = newestPrompt(stored);
    const conversation = await host.toConversation(sessionId, prompt, request.messages);
    if (isCompaction) {
      // The kernel is about to be given only the part that is summarised.
      host.histories.forget(sessionId);
      return request.apply(await runtime.beforeCompaction(conversation));
    }
    host.histories.remember(sessionId, prompt);

    const tools = this.ownTools.names;
    if (prompt && !runtime.serves(conversation.isSubAgent)) {
      // `primary_tools` reaches only the sessions that the task tool made while we were installed.
      prompt.tools = { ...prompt.tools, ...Object.fromEntries(tools.map((name) => [name, false])) };
    }
    this.#hasTools.set(sessionId, (await host.usableTools(sessionId, prompt)).length > 0);
    request.apply(await runtime.prune(conversation));
  }

  async editSystem(sessionId: string, system: string[]): Promise<void> {
    const { systemText } = this.runtime;
    if (!this.#hasTools.get(sessionId) || (await this.#isInternal(system))) return;
    // An entry of its own would use up the cache breakpoint of the newest message.
    system.push([system.pop(), systemText].filter(Boolean).join("\n\n"));
  }

  /** The last hook of every request. */
  finish(sessionId: string, agent: string): void {
    // With nothing to summarise, the messages hook could not tell the session, and left the mark.
    if (agent === "compaction") this.#compacting.delete(sessionId);
    if (this.#hasSeenMessages || INTERNAL_AGENTS.includes(agent)) return;
    this.runtime.report(
      "dcp-kernel cannot prune in this version of OpenCode, which does not let plugins edit requests. " +
        "It supports OpenCode 1.19 and 2.",
    );
  }

  /** The system hook is not told the agent, but the system text opens with the agent's prompt. */
  async #isInternal([opening]: readonly string[]): Promise<boolean> {
    const agents = await this.host.agents();
    return agents.some(
      ({ name, prompt }) => INTERNAL_AGENTS.includes(name) && prompt && opening?.startsWith(prompt),
    );
  }
}
