import type * as z from "zod";
import type { Conversation, Extraction, Origin } from "../../kernel/index.ts";
import { isAskedToCompress } from "../commands/compress.ts";
import type { FeaturesContext, ToolCaller, ToolDefinition } from "../features.ts";
import { DISCARD, EXTRACT, offered, RECALL } from "./prompt.ts";
import { describeReceipt } from "./replies.ts";

/** DCP's tools take one of these before the ids, and models that know them still send it. */
const LEADING_REASONS = ["noise", "completion"];

/** The tools that are switched on. */
export function createTools(context: FeaturesContext): ToolDefinition[] {
  return offered([discardTool(context), extractTool(context), recallTool(context)], context.settings);
}

function discardTool({ host, kernel }: FeaturesContext): ToolDefinition {
  return define({
    ...DISCARD,
    async execute(args, caller) {
      const ids = idsIn(args.ids);
      const conversation = await host.loadConversation(caller.sessionId);
      return describeReceipt(
        await kernel().steering.discard(conversation, ids, originOf(conversation, caller)),
      );
    },
  });
}

function extractTool({ host, kernel }: FeaturesContext): ToolDefinition {
  return define({
    ...EXTRACT,
    async execute({ ids, distillation }, caller) {
      const extractions = pair(idsIn(ids), distillation);
      const conversation = await host.loadConversation(caller.sessionId);
      const origin = originOf(conversation, caller);
      return describeReceipt(await kernel().steering.extract(conversation, extractions, origin));
    },
  });
}

function recallTool({ host, kernel }: FeaturesContext): ToolDefinition {
  return define({
    ...RECALL,
    async execute(query, { sessionId }) {
      // Other sessions may have pushed this one out of memory since its request.
      if (!kernel().latestMessages(sessionId)) await kernel().project(await host.loadConversation(sessionId));
      return kernel().recall.read(sessionId, query, await host.outputCap());
    },
  });
}

/** Infers the types of `execute` from `args`. */
function define<Shape extends z.ZodRawShape>(tool: ToolDefinition<Shape>): ToolDefinition {
  return tool;
}

function idsIn(given: readonly string[]): readonly string[] {
  const ids = LEADING_REASONS.includes(given[0] ?? "") ? given.slice(1) : given;
  if (ids.length === 0)
    throw new Error('Give at least one id, such as "17" for the result marked [dcp #17].');
  return ids;
}

function pair(ids: readonly string[], notes: readonly string[]): Extraction[] {
  if (notes.length === 1) return [{ ids, note: notes[0]! }];
  if (notes.length === ids.length) return notes.map((note, index) => ({ ids: [ids[index]!], note }));
  throw new Error(`Give one note per id, or one for all: there are ${notes.length} for ${ids.length}.`);
}

function originOf(conversation: Conversation, { messageId }: ToolCaller): Origin {
  return { messageId, isUrgent: isAskedToCompress(conversation) };
}
