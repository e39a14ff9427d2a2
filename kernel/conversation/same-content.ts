import { isDeepStrictEqual } from "node:util";
import type { Call, Message } from "./conversation.ts";

/** Hosts pass fresh objects with every request, so this runs on all that is sent and must be quick. */
export function sameContent(a: Message, b: Message): boolean {
  return (
    a.role === b.role &&
    a.attachments === b.attachments &&
    sameLists(a.texts, b.texts, Object.is) &&
    sameLists(a.reasoning, b.reasoning, Object.is) &&
    sameLists(a.calls, b.calls, sameCall)
  );
}

function sameCall(a: Call, b: Call): boolean {
  return (
    a.tool === b.tool &&
    a.status === b.status &&
    a.exitCode === b.exitCode &&
    a.result === b.result &&
    sameLists(a.attachments, b.attachments, Object.is) &&
    sameInput(a.input, b.input)
  );
}

/** Most arguments are scalars, for which a deep comparison is many times slower. */
function sameInput(a: Call["input"], b: Call["input"]): boolean {
  for (const name in a) if (a[name] !== b[name] && !isDeepStrictEqual(a[name], b[name])) return false;
  for (const name in b) if (!Object.hasOwn(a, name)) return false;
  return true;
}

function sameLists<Item>(
  a: readonly Item[],
  b: readonly Item[],
  same: (a: Item, b: Item) => boolean,
): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (!same(a[index]!, b[index]!)) return false;
  return true;
}
