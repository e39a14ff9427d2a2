import type { Runtime } from "../../host-shared/runtime.ts";
import type { HostRequest, RequestKind } from "./api.ts";
import { toModelName } from "./history.ts";
import type { OpenCode2 } from "./adapter.ts";
import { isNotice, readRequest } from "./messages.ts";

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
  offerTools(runtime, request, session.isSubAgent);

  const read = readRequest(request, timingOf);
  const conversation = { ...session, messages: read.messages, lacksRecall: !("recall" in request.tools) };
  if (!remember) return read.apply(await runtime.repeatDecisions(conversation));
  read.apply(await runtime.prune(conversation));
  remember(read.messages);
}

function offerTools(runtime: Runtime, { tools, system }: HostRequest, isSubAgent: boolean | undefined): void {
  if (!runtime.serves(isSubAgent)) for (const { name } of runtime.tools) delete tools[name];
  if (runtime.tools.some(({ name }) => name in tools)) {
    system.push({ type: "text", text: runtime.systemText });
  }
}
