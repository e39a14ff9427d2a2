/**
 * A history may be a tree. Each branch has its own decisions, so that a request on it starts as the last one
 * there did, whatever has happened on others. A new branch starts with those of the one that it leaves.
 */
import type { Message } from "../conversation/conversation.ts";
import type { BranchesRecord, BranchState, Move, RequestRecord } from "./records.ts";

/** A branch that was left longer ago is met like a session without a record of its requests. */
const LEFT_BRANCHES_KEPT = 16;

export class Branches {
  private current = 0;
  private newest = 0;
  /** Where the current branch starts, until its first request. So far the user has only looked at it. */
  private start: string | undefined;
  /** For the messages at the end of each request, the branch that it went out on. */
  private readonly sentOn: Map<string, number>;
  private readonly left: Map<number, BranchState>;

  constructor(record?: BranchesRecord) {
    Object.assign(this, record);
    this.sentOn = new Map(record?.sentOn);
    this.left = new Map(record?.left);
  }

  /** Undefined if a whole history belongs to the current branch, whose latest request is `request`. */
  moveFor(messages: readonly Message[], request: RequestRecord | undefined): Move | undefined {
    const at = messages.findLastIndex(({ id }) => this.sentOn.has(id));
    const start = messages[at]?.id ?? "";
    const from = this.sentOn.get(start) ?? this.current;
    const latest = from === this.current ? request : this.left.get(from)?.request;
    // A prompt in the place of the reply may have a reply beside it in the tree.
    const goesOn = latest?.lastMessage === start && messages[at + 1]?.role !== "user";
    if (from === this.current && (goesOn || !latest)) return undefined;
    if (goesOn) return { to: from, from };
    return start === this.start ? undefined : { to: this.newest + 1, from, start };
  }

  /** Takes the state of the current branch, and gives that of the next. */
  move({ to, from, start }: Move, state: BranchState): BranchState {
    const isUsed = this.start === undefined;
    const next = from === this.current ? state : (this.left.get(from) ?? { ...state, request: undefined });
    if (isUsed) this.left.set(this.current, state);
    this.left.delete(to);
    if (this.left.size > LEFT_BRANCHES_KEPT) this.left.delete(this.left.keys().next().value!);
    this.current = to;
    this.newest = Math.max(this.newest, to);
    this.start = start;
    if (isUsed) return next;
    // A command may have read a history just before it grew, and its order must not get lost.
    const isOrdered = (handle: number): boolean => next.orders.some((order) => order.handle === handle);
    const sweeps = state.orders.filter(({ by, handle }) => by === "sweep" && !isOrdered(handle));
    return { ...next, orders: [...next.orders, ...sweeps] };
  }

  noteRequest({ lastReply, lastMessage }: RequestRecord): void {
    // Another plugin may add a last message that no later request holds.
    if (lastReply && !this.sentOn.has(lastReply)) this.sentOn.set(lastReply, this.current);
    this.sentOn.set(lastMessage, this.current);
    this.start = undefined;
  }

  toRecord(): BranchesRecord {
    const { current, newest, start, sentOn, left } = this;
    return { current, newest, start, sentOn: [...sentOn], left: [...left] };
  }
}
