/** OpenCode 2's stored messages, as far as they concern us. Its API and its exports share this shape. */
import { z } from "zod";
import { argumentsSchema, listOf, tokensSchema } from "../schema-parts.ts";

const toolContent = listOf([
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("file"), uri: z.string() }),
]);

/** For the tool that runs code, it lists the tools that the code called. */
const callMetadata = z.object({
  toolCalls: z
    .array(z.object({ tool: z.string(), input: z.unknown().optional() }))
    .optional()
    .catch(undefined),
});

const file = z.object({
  mime: z.string(),
  data: z.string().optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  source: z.object({ uri: z.string().optional() }).optional(),
});

const assistantContent = listOf([
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("reasoning"), text: z.string(), native: z.unknown().optional() }),
  z.object({
    type: z.literal("tool"),
    id: z.string(),
    name: z.string(),
    /** True when the provider ran the tool itself. */
    executed: z.boolean().optional(),
    state: z.object({
      status: z.enum(["streaming", "running", "completed", "error"]),
      input: z.union([argumentsSchema, z.string()]),
      content: toolContent.optional(),
      metadata: callMetadata.optional(),
      error: z.object({ message: z.string() }).optional(),
    }),
  }),
]);

const modelRef = z.object({ providerID: z.string(), id: z.string() });
const common = { id: z.string(), time: z.object({ created: z.number() }) };

export const messagesSchema = listOf([
  z.object({
    ...common,
    type: z.literal("user"),
    text: z.string(),
    skills: z.array(z.object({ text: z.string().optional() })).optional(),
    files: z.array(file).optional(),
  }),
  z.object({ ...common, type: z.literal(["synthetic", "skill"]), text: z.string() }),
  z.object({
    ...common,
    type: z.literal("shell"),
    command: z.string(),
    output: z.object({ output: z.string() }).optional(),
  }),
  z.object({
    ...common,
    type: z.literal("compaction"),
    status: z.string(),
    reason: z.string().optional(),
    summary: z.string().optional(),
    metadata: z.object({ recent: z.string().optional() }).optional(),
  }),
  z.object({
    ...common,
    type: z.literal("assistant"),
    model: modelRef,
    content: assistantContent,
    tokens: tokensSchema.optional(),
    error: z.unknown().optional(),
  }),
]);

export type StoredMessage = z.infer<typeof messagesSchema>[number];
export type StoredAssistant = Extract<StoredMessage, { type: "assistant" }>;
export type ToolContent = z.infer<typeof toolContent>[number];
export type ModelRef = z.infer<typeof modelRef>;
export type CallMetadata = z.infer<typeof callMetadata>;
export type StoredFile = z.infer<typeof file>;
