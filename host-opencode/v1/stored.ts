/** OpenCode 1's messages, as far as they concern us. Hooks, the API and exports share this shape. */
import { z } from "zod";
import { argumentsSchema, listOf, tokensSchema } from "../schema-parts.ts";

const toolState = z.object({
  status: z.enum(["pending", "running", "completed", "error"]),
  input: argumentsSchema.optional(),
  output: z.string().optional(),
  error: z.string().optional(),
  metadata: argumentsSchema.optional(),
  attachments: z.array(z.object({ url: z.string() })).optional(),
  time: z.object({ compacted: z.number().optional() }).optional(),
});

const parts = listOf([
  z.object({
    type: z.literal("text"),
    text: z.string(),
    ignored: z.boolean().optional(),
    synthetic: z.boolean().optional(),
    metadata: argumentsSchema.optional(),
  }),
  z.object({ type: z.literal("reasoning"), text: z.string().optional() }),
  z.object({
    type: z.literal("file"),
    mime: z.string(),
    url: z.string().optional(),
    filename: z.string().optional(),
  }),
  z.object({
    type: z.literal("compaction"),
    auto: z.boolean().optional(),
    tail_start_id: z.string().optional(),
  }),
  z.object({ type: z.literal("subtask") }),
  z.object({
    type: z.literal("tool"),
    callID: z.string(),
    tool: z.string(),
    state: toolState,
    metadata: argumentsSchema.optional(),
  }),
]);

const common = {
  id: z.string(),
  sessionID: z.string(),
  time: z.object({ created: z.number(), completed: z.number().optional() }),
};

const userInfo = z.object({
  ...common,
  role: z.literal("user"),
  agent: z.string().optional(),
  model: z.object({ providerID: z.string(), modelID: z.string() }).optional(),
  /** Switches tools off for the requests that answer this message. */
  tools: z.record(z.string(), z.boolean()).optional(),
});

const assistantInfo = z.object({
  ...common,
  role: z.literal("assistant"),
  parentID: z.string().optional(),
  providerID: z.string(),
  modelID: z.string(),
  path: z.object({ cwd: z.string() }).optional(),
  tokens: tokensSchema.optional(),
  summary: z.boolean().optional(),
  finish: z.string().optional(),
  error: z.object({ name: z.string() }).optional(),
});

export const messageSchema = z.object({
  info: z.discriminatedUnion("role", [userInfo, assistantInfo]),
  parts,
});

export type StoredMessage = z.infer<typeof messageSchema>;
export type UserInfo = z.infer<typeof userInfo>;
export type Part = StoredMessage["parts"][number];
export type ToolPart = Extract<Part, { type: "tool" }>;
