import type { TrackedMessage } from "../conversation/tracked.ts";
import { MirrorLink, type Question } from "../workers/mirror-link.ts";
import { Pool } from "../workers/pool.ts";
import type { MirrorTask, ProposeTask, Tasks } from "../workers/protocol.ts";
import { Mirror } from "../workers/thread/mirror.ts";
import type { View } from "./examine.ts";

/** Holds a worker's copy of the history on the test's own thread, where breakpoints and coverage work. */
export class InlineWorker extends Pool {
  private readonly mirror = new Mirror();
  private readonly link = new MirrorLink(this);
  private snapshot!: View["snapshot"];

  async view(
    messages: readonly TrackedMessage[],
    question: Omit<Question, "strategies" | "timeoutMs">,
  ): Promise<View> {
    await this.link.update(messages);
    await this.link.propose({ ...question, strategies: [], timeoutMs: Infinity });
    return { mirror: this.mirror, snapshot: this.snapshot };
  }

  override run<Name extends keyof Tasks>(
    name: Name,
    input: Tasks[Name]["input"],
  ): Promise<Tasks[Name]["output"]> {
    const task = structuredClone(input);
    if (name === "propose") this.snapshot = this.mirror.show(task as ProposeTask);
    const appended = name === "mirror" ? (task as MirrorTask).append : [];
    return Promise.resolve(appended.map((message) => this.mirror.append(message)) as Tasks[Name]["output"]);
  }
}
