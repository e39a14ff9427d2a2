import { isDeepStrictEqual } from "node:util";
import { sameItems } from "../support/objects.ts";
import type { Call, Message } from "./conversation.ts";

/** Hosts pass fresh objects with every request, so this runs on all that is sent and must be quick. */
export function sameContent(a: Message, b: Message): boolean {
  return (
    a.role === b.role &&
    a.attachments === b.attachments &&
    sameItems(a.texts, b.texts) &&
    sameItems(a.reasoning, b.reasoning) &&
    sameItems(a.calls, b.calls, sameCall)
  );
}

function sameCall(a: Call, b: Call): boolean {
  return (
    a.tool === b.tool &&
    a.status === b.status &&
    a.exitCode === b.exitCode &&
    a.result === b.result &&
    sameItems(a.attachments, b.attachments) &&
    sameInput(a.input, b.input)
  );
}

/** Most arguments are scalars, for which a deep comparison is many times slower. */
function sameInput(a: Call["input"], b: Call["input"]): boolean {
  for (const name in a) if (a[name] !== b[name] && !isDeepStrictEqual(a[name], b[name])) return false;
  for (const name in b) if (!Object.hasOwn(a, name)) return false;
  return true;
}
