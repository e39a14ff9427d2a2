/** The stages of a request, in order. Each is in the file or folder of its name. */
import type { Outgoing } from "../conversation/conversation.ts";
import { Draft } from "../edits/draft.ts";
import type { Session } from "../session.ts";
import { commit, type Sent } from "./commit.ts";
import { evaluate } from "./evaluate/evaluate.ts";
import type { Request } from "./read.ts";
import { repair } from "./repair.ts";
import { scan, type Scan } from "./scan.ts";
import { write } from "./write.ts";

/** Decides how a request that `read` has given goes out, and records that it does. */
export async function prepare(request: Request, session: Session): Promise<Sent & { outgoing: Outgoing }> {
  const repaired = repair(request);
  const scanned = await scan(request, repaired, session.scanner);
  const decisions = evaluate(request, scanned);
  const sent = await commit(request, decisions, session);
  const { draft } = sent.decisions.after;
  const outgoing = write(request, draft);
  await session.tidy(request, draft.layout);
  return { outgoing, ...sent };
}

/** The same up to `evaluate`, for tools and commands. Rejects when the scan is late or fails. */
export async function preview(
  request: Request,
  session: Session,
  orders = request.ledger.orders,
): Promise<Scan> {
  const scanned = await scan(request, repair(request), session.scanner, orders);
  if (scanned.failure) throw scanned.failure;
  return scanned;
}

/** The decisions already made. It needs no worker and stores nothing. */
export function repeat(request: Request): Outgoing {
  const draft = new Draft({ ...request, layout: request.layout.asSentIn(request.ledger) });
  draft.undoDangling();
  draft.dropBoundReasoning();
  return write(request, draft);
}
