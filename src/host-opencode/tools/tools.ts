import * as z from "zod";
import type { Conversation, Extraction, Origin } from "../../kernel/index.ts";
import { isAskedToCompress } from "../commands/compress.ts";
import type { FeaturesContext, ToolCaller, ToolDefinition } from "../port.ts";
import { DISCARD, EXTRACT, RECALL } from "./prompt.ts";
import { describeReceipt } from "./replies.ts";

/** DCP's tools take one of these before the ids, and models that know them still send it. */
const LEADING_REASONS = ["noise", "completion"];

/** The tools that are switched on. */
export function createTools(context: FeaturesContext): ToolDefinition[] {
  const { discard, extract } = context.settings.tools;
  return [
    ...(discard.enabled ? [discardTool(context)] : []),
    ...(extract.enabled ? [extractTool(context)] : []),
    recallTool(context),
  ];
}

function discardTool({ host, kernel }: FeaturesContext): ToolDefinition {
  return define({
    name: "discard",
    description: DISCARD,
    args: { ids: z.array(z.string()) },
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
    name: "extract",
    description: EXTRACT,
    args: { ids: z.array(z.string()), distillation: z.array(z.string()) },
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
    name: "recall",
    description: RECALL,
    args: { id: z.string(), lines: z.string().optional(), pattern: z.string().optional() },
    execute: async (query, { sessionId }) => kernel().recall.read(sessionId, query, await host.outputCap()),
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
