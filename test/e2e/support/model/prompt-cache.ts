import { countTokens } from "gpt-tokenizer";
import { digest, fingerprint, type Block, type Content, type ModelRequest, type Usage } from "./request.ts";

const LOOKBACK = 20;
const ATTACHMENT_TOKENS = 1_000;
const counted = new Map<string, number>();

function tokensOfText(text: string) {
  if (!counted.has(text)) {
    // In slices, because the tokenizer is quadratic on a long unbroken run.
    const slices = text.match(/.{1,2000}/gs) ?? [];
    const total = slices.reduce(
      (sum, slice) => sum + countTokens(slice, { disallowedSpecial: new Set() }),
      0,
    );
    counted.set(text, total);
  }
  return counted.get(text)!;
}

export function tokensOf(block: Block | Content): number {
  switch (block.type) {
    case "tool":
      return tokensOfText(block.description + JSON.stringify(block.schema));
    case "call":
      return tokensOfText(block.tool + JSON.stringify(block.input));
    case "result":
      return tokensOfText(block.text) + block.attachments * ATTACHMENT_TOKENS;
    case "attachment":
      return ATTACHMENT_TOKENS;
    default:
      return tokensOfText(block.text);
  }
}

function prefixesOf({ model, blocks }: ModelRequest) {
  let prefix = { key: model, tokens: 0, position: 0, breakpoint: false };
  return blocks.map((block, index) => {
    const continuesRun = block.type !== "text" && block.type === blocks[index - 1]?.type;
    prefix = {
      key: digest(prefix.key + fingerprint(block)),
      tokens: prefix.tokens + tokensOf(block),
      position: prefix.position + (continuesRun ? 0 : 1),
      breakpoint: block.breakpoint,
    };
    return prefix;
  });
}

/**
 * Anthropic's cache holds what ends at a breakpoint and looks back 20 positions from each.
 * The other protocol's holds every prefix that ends with a block, and charges no write.
 */
export class PromptCache {
  private readonly stored = new Set<string>();

  bill(request: ModelRequest): Usage {
    const prefixes = prefixesOf(request);
    const explicit = request.protocol === "anthropic";
    const written = explicit ? prefixes.filter((prefix) => prefix.breakpoint) : prefixes;
    const hit = prefixes.findLast(
      ({ key, tokens, position }) =>
        this.stored.has(key) &&
        written.some((end) => end.tokens >= tokens && end.position - position <= LOOKBACK),
    );
    for (const { key } of written) this.stored.add(key);

    const cacheRead = hit?.tokens ?? 0;
    const cacheWrite = explicit ? (written.at(-1)?.tokens ?? 0) - cacheRead : 0;
    return { input: prefixes.at(-1)!.tokens - cacheRead - cacheWrite, cacheRead, cacheWrite, output: 0 };
  }

  expire() {
    this.stored.clear();
  }
}
