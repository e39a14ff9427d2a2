import type { Call } from "../conversation/conversation.ts";
import { parseHandles } from "../conversation/handles.ts";
import { omittedArguments } from "../edits/edit.ts";
import { Layout, placeFolds } from "../edits/layout.ts";
import type { Session } from "../session.ts";
import type { Sessions } from "../sessions.ts";
import type { Facts } from "../strategy-api.ts";
import { messageOf } from "../support/errors.ts";
import { changeSince } from "./outdated.ts";
import { pageOf, RECALL_MARKER, type OutputCap } from "./pages.ts";
import { pageOfMatches, textsOf } from "./search.ts";

/** A shorter argument of a folded call is in its label. */
const LONG_ARGUMENT = 60;
const WORDS_ID = /^m[\da-f]{8}$/;

export interface RecallQuery {
  /** Without one, `pattern` is sought in the whole session. */
  readonly id?: string | number | undefined;
  readonly lines?: string | undefined;
  /** A regular expression. Case is ignored. */
  readonly pattern?: string | undefined;
}

export interface Recalled {
  readonly text: string;
  readonly attachments: readonly string[];
}

interface Original {
  readonly text: string;
  readonly facts?: Facts;
  readonly attachments: readonly string[];
  /** Why the text may no longer be true. */
  readonly warning?: string | undefined;
}

/** Gives the model the original of a call, or finds where something was said. */
export class Recall {
  constructor(private readonly sessions: Sessions) {}

  /** One page of the result, followed by the arguments that the model cannot see. Rejects in words for the model. */
  read(sessionId: string, query: RecallQuery, cap: OutputCap): Promise<Recalled> {
    const { lines, pattern } = query;
    const id = String(query.id ?? "").trim();
    return this.sessions.use(sessionId, async (session) => {
      if (id === "") {
        if (!pattern) throw new Error('Give an id, such as "17", or a pattern to search the whole session.');
        const query = { texts: textsOf(session), file: session.archive.originals.file, pattern };
        const found = await session.scanner.searchSession(query).catch(badPattern);
        return { text: await pageOfMatches(session, found, lines, cap), attachments: [] };
      }
      const original = await find(session, id);
      const search = pattern
        ? (texts: string[]) => session.scanner.search(texts, pattern).catch(badPattern)
        : undefined;
      const text = await pageOf(original, { lines, search }, cap);
      return { text, attachments: lines?.trim() || pattern ? [] : original.attachments };
    });
  }
}

function badPattern(error: unknown): never {
  throw new Error(`The pattern cannot be used: ${messageOf(error)}.`, { cause: error });
}

async function find(session: Session, id: string): Promise<Original> {
  const { history, ledger, archive } = session;
  if (WORDS_ID.test(id)) {
    const words = await archive.findWords(id);
    if (!words) throw new Error(`There is no message ${id}.`);
    return { text: words.result, attachments: [] };
  }
  const { first: handle, last } = parseHandles(id) ?? {};
  if (handle === undefined || handle !== last) throw new Error('The id must be one number, such as "17".');
  const stored = ledger.state.callsByHandle[handle];
  if (!stored) throw new Error(`There is no result #${handle}.`);
  const call = await archive.findCall(stored);
  if (!call) throw new Error(`The history no longer holds #${handle}.`);

  const facts = session.describe(call);
  const tracked = history.call(stored.key);
  const isSent =
    tracked && !new Layout(history, placeFolds(history, ledger.state.folds)).foldOf(tracked.message);
  const isLong = (name: string): boolean =>
    facts.textArguments.includes(name) || (JSON.stringify(call.input[name]) ?? "").length > LONG_ARGUMENT;
  const unseen = new Set([
    ...omittedArguments(stored.edit?.changes),
    ...(isSent ? [] : Object.keys(call.input).filter(isLong)),
  ]);
  const text = [call.result, ...[...unseen].map((name) => argumentSection(call, name))].join("\n");
  const change = changeSince(session, facts, stored);
  const warning = change && `${change}; read it again for its current text`;
  return { text, facts, attachments: call.attachments, warning };
}

function argumentSection({ input }: Call, name: string): string {
  const value = input[name];
  return `${RECALL_MARKER} argument ${name}]\n${typeof value === "string" ? value : JSON.stringify(value)}`;
}
