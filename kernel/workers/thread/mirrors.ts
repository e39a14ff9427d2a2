import { LRUCache } from "lru-cache";
import { OPEN_SESSIONS } from "../../memory-limits.ts";
import { sum } from "../../support/sum.ts";
import type { MirrorTask } from "../protocol.ts";
import { Mirror } from "./mirror.ts";

/** With its lines and indexes, a text takes several times its size. Sending one again is quick. */
const MAX_CHARACTERS = 4_000_000;
/** A session in mid-scan stays whatever its size, or two large ones would keep driving each other out. */
const IN_USE_MS = 2000;
/** Left to itself, Bun lets hundreds of megabytes gather in a worker. So it collects once this much text has gone. */
const CHARACTERS_PER_COLLECTION = 1_000_000;

const bun = (globalThis as { Bun?: { gc(isFull: boolean): void } }).Bun;

/** The sessions that one worker serves. */
export class Mirrors {
  private droppedCharacters = 0;
  private readonly held = new LRUCache<string, { readonly mirror: Mirror; usedAt: number }>({
    max: OPEN_SESSIONS.max,
    dispose: (held, _id, reason) => {
      if (reason !== "set") this.droppedCharacters += held.mirror.characters;
    },
  });

  /** Gives nothing if this worker lacks the state that the task builds on. */
  update(task: MirrorTask): Mirror | undefined {
    const mirror = this.get(task.id) ?? new Mirror();
    if (task.keep > 0 && mirror.revision !== task.revision) return undefined;
    this.droppedCharacters += mirror.update(task);
    this.keep(task.id, mirror);
    if (this.droppedCharacters > CHARACTERS_PER_COLLECTION) {
      this.droppedCharacters = 0;
      bun?.gc(true);
    }
    return mirror;
  }

  get(id: string): Mirror | undefined {
    const held = this.held.get(id);
    if (held) held.usedAt = performance.now();
    return held?.mirror;
  }

  /** Makes room for a session that is new or has grown. */
  keep(id: string, mirror: Mirror): void {
    const now = performance.now();
    this.held.set(id, { mirror, usedAt: now });
    let characters = sum(this.held.values(), (held) => held.mirror.characters);
    for (const oldest of [...this.held.values()].reverse()) {
      if (characters <= MAX_CHARACTERS || now - oldest.usedAt < IN_USE_MS) break;
      characters -= oldest.mirror.characters;
      this.held.pop();
    }
  }
}
