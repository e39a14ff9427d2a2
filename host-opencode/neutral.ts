/** Conversions that are the same on both OpenCode lines. */
import { isRecord } from "../host-shared/json.ts";
import { NONE } from "../host-shared/messages.ts";
import type {
  Call,
  Conversation,
  Message,
  ModelName,
  Outgoing,
  OutputCap,
  Prices,
  Usage,
} from "../kernel/index.ts";
import type { Tokens } from "./schema-parts.ts";

/** A host's request in neutral terms, with the way back. */
export interface ReadRequest {
  readonly messages: readonly Message[];
  /** Writes the kernel's edits into the host's own objects. */
  apply(outgoing: Outgoing): void;
}

export type LatestMessages = (sessionId: string) => readonly Message[] | undefined;

export interface Cost {
  readonly input: number;
  readonly output: number;
  readonly cache?: { readonly read: number; readonly write: number };
}

export function toPrices({ input, output, cache }: Cost): Prices {
  return { input, output, cacheRead: cache?.read ?? 0, cacheWrite: cache?.write ?? 0 };
}

/** OpenCode stores zeros for a request that was cut off before the provider reported anything. */
export function toUsage(tokens: Tokens | undefined): Usage | undefined {
  if (!tokens) return undefined;
  const { input, output, reasoning = 0, cache } = tokens;
  if (input + cache.read + cache.write === 0) return undefined;
  return { input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
}

/** The items before the first that matches, or all of them. */
export function takeUntil<Item>(items: readonly Item[], isEnd: (item: Item) => boolean): Item[] {
  const end = items.findIndex(isEnd);
  return items.slice(0, end < 0 ? items.length : end);
}

export function toOutputCap(section: { max_lines?: unknown; max_bytes?: unknown } = {}): OutputCap {
  return { lines: Number(section.max_lines) || 2000, bytes: Number(section.max_bytes) || 51_200 };
}

/** `usable` names those of our tools that the agent can call. */
export function toToolAccess(usable: readonly string[]): Pick<Conversation, "lacksRecall" | "pruningTools"> {
  return {
    lacksRecall: !usable.includes("recall"),
    pruningTools: (["discard", "extract"] as const).filter((name) => usable.includes(name)),
  };
}

/** A message records only the name under which the user listed its model. This adds the provider's, in place. */
export async function identifyAuthors(
  messages: readonly Message[],
  lookUp: (name: ModelName) => Promise<ModelName | undefined>,
): Promise<void> {
  let author: ModelName | undefined;
  for (const { model } of messages) {
    if (!model) continue;
    const { providerId, modelId } = model;
    if (author?.modelId !== modelId || author.providerId !== providerId)
      author = (await lookUp({ providerId, modelId })) ?? model;
    if (author.servedAs) Object.assign(model, { servedAs: author.servedAs });
  }
}

/** A file on a prompt, as a call. Without a `path`, as for a pasted image, no other file can supersede it. */
export function toAttachment(input: Call["input"], result: string, url?: string): Call {
  const attachments = url === undefined ? NONE : [url];
  return { providerId: "", tool: "attachment", input, result, status: "completed", attachments };
}

/** Keys under which providers keep a step's reasoning a second time, on its texts and calls. */
const REASONING_COPIES = ["reasoning_details", "reasoningDetails", "reasoningOpaque"];
/** OpenAI refuses the id of an item without the reasoning that led to it. */
const TIED_TO_REASONING = [...REASONING_COPIES, "itemId"];

/** By provider. */
export type ProviderMetadata = Readonly<Record<string, unknown>>;

export function holdsReasoning(metadata: ProviderMetadata | undefined): boolean {
  const isFilled = (copy: unknown): boolean => (Array.isArray(copy) ? copy.length > 0 : Boolean(copy));
  return (
    isRecord(metadata) &&
    Object.values(metadata).some((own) => isRecord(own) && REASONING_COPIES.some((key) => isFilled(own[key])))
  );
}

export function withoutReasoningCopies(metadata: ProviderMetadata): ProviderMetadata {
  const strip = (own: unknown): unknown =>
    isRecord(own)
      ? Object.fromEntries(Object.entries(own).filter(([key]) => !TIED_TO_REASONING.includes(key)))
      : own;
  return Object.fromEntries(Object.entries(metadata).map(([provider, own]) => [provider, strip(own)]));
}
