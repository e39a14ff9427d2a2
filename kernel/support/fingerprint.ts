import { createHash } from "node:crypto";

/** A short digest that tells contents apart. It guards against accidents, not attackers. */
export function fingerprint(...parts: readonly string[]): string {
  const hash = createHash("sha1");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 16);
}
