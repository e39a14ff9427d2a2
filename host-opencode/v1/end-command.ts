import { inTime } from "../../host-shared/host-calls.ts";
import { runningLine } from "../config-files.ts";
import { type Client, requiredDataOf } from "./api.ts";

/**
 * OpenCode 1 sends every command to the model, unless its hook throws. A plain error would become an
 * HTTP 500, but its server passes on a thrown value that has the shape of one of its own responses.
 */
export async function endCommandWithoutModel(client: Client, id: string): Promise<never> {
  // `opencode run` waits for the session to report idle, which aborting an idle session makes it do.
  // An abort would also stop a turn or a background task, so there is none while anything runs.
  // `kilo run` needs none, and would take it for a failure.
  const signalIdle = async (): Promise<void> => {
    const statuses = Object.values(await requiredDataOf(client.session.status()));
    if (statuses.every(({ type }) => type === "idle")) await client.session.abort({ path: { id } });
  };
  // The user has the answer by now, so a failure here is not worth a notice.
  if (runningLine() !== "kilo") await inTime(signalIdle()).catch(() => undefined);

  throw Object.assign(new Error("dcp-kernel has answered this command"), {
    "~effect/http/HttpServerResponse": "~effect/http/HttpServerResponse",
    status: 204,
    headers: {},
    cookies: { cookies: {} },
    body: { _tag: "Empty" },
  });
}
