/** Long stretches of ordinary work, with the built-in strategies. */
import type { Model } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { run, SONNET, startChat, text, type Chat, type Sent } from "../kernel/chat.ts";

export const NUDGING = { tools: { settings: { nudgeEnabled: true, nudgeFrequency: 2 } } };

export function startWork(config = {}, model: Model = SONNET) {
  return startChat({ config, strategies: BUILT_IN_STRATEGIES }, { model, thinks: true });
}

/** One turn without a pause, in which each step prints about 12 tokens a line that no other step prints. */
export async function work(chat: Chat, steps: number, lines = 100) {
  const requests: Sent[] = [];
  for (let step = 0; step < steps; step++) {
    const name = `job${chat.messages.length}`;
    requests.push(await chat.step(run(name, {}, text(name, lines))));
  }
  return requests;
}

/** The positions of the requests that do not begin with the one before. */
export function cacheBreaks(requests: Sent[]) {
  return requests.flatMap(({ blocks }, at) =>
    requests[at - 1]?.blocks.some((block, index) => block !== blocks[index]) ? at : [],
  );
}

export const sizeOf = ({ blocks }: Sent) => blocks.join("").length;

export const nudgesIn = ({ results }: Sent) =>
  results.filter((result) => result.includes("[dcp If you are done")).length;
