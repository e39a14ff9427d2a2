import { hash } from "node:crypto";

/** A short digest that tells contents apart. It guards against accidents, not attackers. */
export function fingerprint(...parts: readonly string[]): string {
  return hash("sha1", parts.map((part) => `${part.length}:${part}`).join("")).slice(0, 16);
}
