/** Edits are credited by name, so no strategy may pass for the model or the user. */
const RESERVED = ["discard", "extract", "sweep"];

/** Completes "expected ...". */
export const NAME_RULE =
  'up to 60 letters, digits, "-" and "_" that start with a letter, other than discard, extract and sweep';

export function isStrategyName(name: string): boolean {
  // Names are keys of plain objects, in the config and in statistics.
  return /^[A-Za-z][\w-]{0,59}$/.test(name) && !RESERVED.includes(name) && !(name in {});
}
