/** What a provider charges for a typical image or document. */
export const ATTACHMENT_TOKENS = 1500;

/** The wrapping of one block on the wire. */
export const BLOCK_TOKENS = 6;

const CHARACTERS_PER_TOKEN = 3.6;

/** For the host thread, which never tokenizes: our own short lines, and text that is not counted yet. */
export function estimateTokens(text: string): number {
  return tokensIn(text.length);
}

export function tokensIn(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}
