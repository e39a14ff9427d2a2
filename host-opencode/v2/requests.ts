import type { Runtime } from "../../host-shared/runtime.ts";
import type { Conversation, PreparedRequest } from "../../kernel/index.ts";
import { toToolAccess } from "../neutral.ts";
import type { HostRequest, RequestKind } from "./api.ts";
import { toModelName } from "./history.ts";
import type { OpenCode2 } from "./adapter.ts";
import { isNotice, readRequest } from "./messages.ts";

const ESTIMATE_MARGIN = 1.15;
const LONGEST_RESTORED_ANSWER = 32_000;

/**
 * A compaction request is the agent's own with a question at the end. It gets the same system text and
 * the same edits, or it would miss the cache, and a model with bound thinking would refuse it.
 */
export async function editRequest(
  runtime: Runtime,
  host: OpenCode2,
  kind: RequestKind,
  request: HostRequest,
): Promise<void> {
  const { sessionID } = request;
  if (kind !== "generate") runtime.onBusy(sessionID);
  const isStray = kind === "context" && host.strayTurns.isStray(sessionID, request.messages);
  if (isStray) await host.interrupt(sessionID);
  const remember = kind === "context" && !isStray ? host.histories.expectRequest(sessionID) : undefined;
  request.messages = request.messages.filter((message) => !isNotice(message));
  const [session, timingOf] = await Promise.all([
    host.describeSession(sessionID, toModelName(request.model)),
    host.timeline.of(sessionID, request.messages),
  ]);
  const usableTools = offerTools(runtime, request, session.isSubAgent);

  const read = readRequest(request, timingOf);
  await host.identifyAuthors(read.messages);
  const conversation = { ...session, messages: read.messages, ...toToolAccess(usableTools) };
  if (kind === "compaction") return read.apply(await runtime.beforeCompaction(conversation));
  if (kind === "generate") host.learnWarming(sessionID, toModelName(request.model));
  if (!remember) return read.apply(await runtime.repeatDecisions(conversation));
  const prepared = await runtime.prune(conversation);
  read.apply(prepared);
  remember(read.messages);
  await restoreRoomToAnswer(host, request, conversation, prepared);
}

/** Returns those of our tools that the agent can call. */
function offerTools(
  runtime: Runtime,
  { tools, system }: HostRequest,
  isSubAgent: boolean | undefined,
): string[] {
  const usable: string[] = [];
  for (const { name, description } of runtime.tools) {
    if (!(name in tools)) continue;
    if (tools[name]?.description?.includes(description) === false) runtime.reportNameClash(name);
    else if (runtime.serves(isSubAgent)) usable.push(name);
    else delete tools[name];
  }
  if (usable.length > 0) system.push({ type: "text", text: runtime.systemText });
  return usable;
}

/**
 * Where this provider has not counted the latest request, OpenCode counts the stored history, folded steps
 * and all, and cuts the answer's length to what would be left beside that.
 */
async function restoreRoomToAnswer(
  host: OpenCode2,
  { options, model: ref }: HostRequest,
  { model, messages }: Conversation,
  { gauge, folded, rewrites }: PreparedRequest,
): Promise<void> {
  if (!options?.maxTokens || !gauge || !model.inputLimit || folded.size + rewrites.size === 0) return;
  const latest = messages.findLast(({ role }) => role === "assistant");
  if (latest?.usage && latest.model?.providerId === model.providerId) return;
  const room = Math.floor(model.inputLimit - ESTIMATE_MARGIN * gauge.tokens);
  const limit = (await host.outputLimitOf(toModelName(ref))) ?? 0;
  options.maxTokens = Math.max(options.maxTokens, Math.min(limit, room, LONGEST_RESTORED_ANSWER));
}
