/** A call with what the kernel derives from it. */
import type { Edit } from "../edits/edit.ts";
import type { StoredCall } from "../ledger/ledger-state.ts";
import type { Facts } from "../strategy-api.ts";
import { ATTACHMENT_TOKENS, estimateTokens } from "../support/estimate.ts";
import { fingerprint } from "../support/fingerprint.ts";
import type { Call, Rewrite } from "./conversation.ts";
import type { TrackedMessage } from "./tracked-message.ts";

/** What takes time to derive, and so is derived while a worker counts. */
interface Description {
  readonly fingerprint: string;
  readonly attachmentDigests: readonly string[];
  readonly facts: Facts;
  readonly lineCount: number;
}

export class TrackedCall {
  /** 0 until the ledger has registered the call. */
  handle = 0;
  /** The ledger's record of it. Every walk over the history needs that, and a lookup is slow. */
  stored: StoredCall | undefined;
  /** The edit that was last rendered. A weak map in its place would lengthen each of the host's collections. */
  rendered: { readonly edit: Edit; readonly rewrite: Rewrite } | undefined;
  resultTokens = 0;
  inputTokens = 0;
  description: Description | undefined;

  constructor(
    readonly key: string,
    readonly message: TrackedMessage,
    public source: Call,
    /** Past a size limit: never sent to a worker and never edited. */
    readonly isOversize: boolean,
    inputAsJson: string,
  ) {
    this.setTokens(estimateTokens(inputAsJson), estimateTokens(source.result));
  }

  get fingerprint(): string {
    return this.describe().fingerprint;
  }

  get attachmentDigests(): readonly string[] {
    return this.describe().attachmentDigests;
  }

  get facts(): Facts {
    return this.describe().facts;
  }

  get lineCount(): number {
    return this.describe().lineCount;
  }

  describe(): Description {
    if (this.description) return this.description;
    const { providerId, tool, input, result, attachments } = this.source;
    const attachmentDigests = attachments.map((data) => fingerprint(data));
    return (this.description = {
      fingerprint: fingerprint(providerId, tool, JSON.stringify(input), result, ...attachmentDigests),
      attachmentDigests,
      facts: this.message.surroundings.host.describe(this.source),
      lineCount: countLines(result),
    });
  }

  setTokens(input: number, result: number): void {
    this.inputTokens = input;
    this.resultTokens = result + this.source.attachments.length * ATTACHMENT_TOKENS;
  }
}

/** A command that fails may still have written. */
export function changedBy({ facts }: TrackedCall): readonly string[] {
  return !facts.failed || facts.kind === "command" ? facts.changes : [];
}

export function isOwnTool({ source }: TrackedCall): boolean {
  return ["recall", "discard", "extract"].includes(source.tool);
}

/** Provider ids repeat, and a count over the visible list restarts after a compaction. This does neither. */
export function callKey(messageId: string, position: number): string {
  return `${messageId}/${position}`;
}

export function splitCallKey(key: string): { messageId: string; position: number } {
  const slash = key.lastIndexOf("/");
  return { messageId: key.slice(0, slash), position: Number(key.slice(slash + 1)) };
}

function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
