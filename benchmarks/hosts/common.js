export const MODEL = { providerID: "mock-anthropic", id: "claude-sonnet-4-5" };
export const COST = { input: 3, output: 15, cache: { read: 0.3, write: 3.75 } };

export function tokensOf({ usage: { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = {} }) {
  return { input, output, reasoning: 0, cache: { read: cacheRead, write: cacheWrite } };
}

/** OpenCode hands out new objects and new strings every time, and so does the function that this returns. */
export function freshCopies(convert) {
  const known = new WeakMap();
  const keep = (messages, sessionID) =>
    messages.map((message) => {
      if (!known.has(message)) known.set(message, JSON.stringify(convert(message, sessionID)));
      return known.get(message);
    });
  const copy = (messages, sessionID) => keep(messages, sessionID).flatMap((json) => JSON.parse(json));
  return Object.assign(copy, { keep });
}
