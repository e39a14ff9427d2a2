/** Such as `850 tokens` or `12k tokens`. A cost is given in uncached input tokens. */
export function tokenCount(tokens: number): string {
  return tokens < 1000 ? `${Math.round(tokens)} tokens` : `${Number((tokens / 1000).toPrecision(2))}k tokens`;
}
