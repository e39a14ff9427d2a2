/** A call with more text than this, arguments and result together, goes out as it is. */
export const MAX_CALL_CHARACTERS = 4_000_000;

/** Calls after this much history go out as they are. */
export const MAX_HISTORY_CHARACTERS = 128_000_000;

/** Of folded text, at least the latest this much stays in memory for the next digest, and at most twice that. */
export const FOLDED_CHARACTERS = 600_000;

const MAX_OPEN_CHARACTERS = 32_000_000;

/** Bounds the sessions that stay in memory on the host thread. A worker holds no more of them. */
export const OPEN_SESSIONS = {
  max: 40,
  maxSize: MAX_OPEN_CHARACTERS,
  // Capped, so that one session that is larger than the bound still stays.
  sizeCalculation: ({ characters }: { characters: number }): number =>
    Math.min(characters + 1, MAX_OPEN_CHARACTERS),
};
