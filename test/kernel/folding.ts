/** A session in a small window, with the built-in strategies. */
import type { Call } from "../../kernel/index.ts";
import { countTokens } from "../../kernel/workers/thread/tokenizer.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { App, call, Chat, run, SONNET, text, type AppOptions, type Sent } from "./chat.ts";

export const SMALL = { ...SONNET, inputLimit: 40_000, compactsAt: 32_000 };
export const CAP = { lines: 2000, bytes: 50_000 };
const counted = new Map<string, number>();
const count = (text: string) => counted.get(text) ?? counted.set(text, countTokens(text)).get(text)!;
export const tokensIn = ({ blocks, calls }: Sent) =>
  [
    ...blocks.filter((block) => !block.startsWith("{")),
    ...calls.flatMap(({ input, result }) => [JSON.stringify(input), result]),
  ].reduce((total, block) => total + count(block), 0);
export const write = (filePath: string, content: string) =>
  call("write", { filePath, content }, "Wrote file successfully.");

export async function start(options: AppOptions = {}, traits: Partial<Chat> = {}) {
  const chat = new Chat(new App({ strategies: BUILT_IN_STRATEGIES, canFold: true, ...options }));
  await Object.assign(chat, { model: SMALL, ...traits }).say("Rule: never touch vendor/.");
  return chat;
}

/** Each writes a module and tests it, in about 3,000 tokens. */
export async function tasks(chat: Chat, count: number, more: (task: number) => Call[] = () => []) {
  const requests: Sent[] = [];
  for (let task = 0; task < count; task++) {
    const name = `module${chat.messages.length}`;
    requests.push(await chat.step(write(`${name}.ts`, text(name))));
    requests.push(await chat.step(run(`npm test ${name}`, {}, `${text(`ran_${name}`, 60)}\n12 passed`)));
    for (const each of more(task)) requests.push(await chat.step(each));
    chat.add("assistant", { texts: [`Wrote ${name}.`] });
    requests.push(await chat.say(`Next after ${name}.`));
  }
  return requests;
}

export const wordsOf = (chat: Chat) => chat.messages.flatMap(({ texts }) => texts);
