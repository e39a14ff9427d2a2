import { digest, fingerprint, type Block, type ModelRequest } from "./request.ts";

/** Returns why a real provider would refuse the request, or nothing. */
type Rule = (request: ModelRequest, reasonedCalls: ReadonlySet<string>) => string | undefined | false;

const MAX_BREAKPOINTS = 4;

function bindsThinking(model: string) {
  const [, major = 0, minor = 0] = /claude-[a-z]+-(\d+)[-.](\d)\b/.exec(model) ?? [];
  return Number(`${major}.${minor}`) >= 5.1;
}

/** Signs a thought: its text, everything else before it, and the thought that it follows. */
export function sign(text: string, before: Block[]) {
  const prefix = before.filter((block) => block.type !== "thinking");
  const previous = before.findLast((block) => block.type === "thinking");
  return [text, prefix.map(fingerprint).join(), previous?.signature ?? ""].map(digest).join(".");
}

const pairedCalls: Rule = ({ blocks }) => {
  const open: string[] = [];
  let callingMessage = -1;
  for (const block of blocks) {
    if (block.type === "result") {
      if (!open.includes(block.id)) return `result ${block.id} answers no call of the message before it`;
      open.splice(open.indexOf(block.id), 1);
    } else if (open.length && block.message !== callingMessage) {
      break;
    } else if (block.type === "call") {
      open.push(block.id);
      callingMessage = block.message;
    }
  }
  return open.length > 0 && `call ${open[0]} is not followed by its result`;
};

const objectArguments: Rule = (request) => {
  const call = request.ofType("call").find(({ input }) => input?.constructor !== Object);
  return call && `the arguments of call ${call.id} are not an object`;
};

const userHasLastWord: Rule = (request) => {
  if (request.blocks.at(-1)?.role === "assistant") return "the conversation ends with an assistant message";
  return request.texts("user").length === 0 && "the conversation has no user message";
};

const noEmptyContent: Rule = ({ body, blocks }) => {
  const filled = new Set(blocks.map((block) => block.message));
  const hollow = body.messages.findIndex((_: unknown, index: number) => !filled.has(index));
  if (hollow >= 0) return `message ${hollow} is empty`;
  const blank = blocks.find(
    (block) =>
      (block.type === "text" || block.type === "result") &&
      !block.text.trim() &&
      !("attachments" in block && block.attachments),
  );
  return blank && `message ${blank.message} has an empty ${blank.type}`;
};

const wellFormedText: Rule = ({ blocks }) => {
  const isBroken = (value: unknown): boolean =>
    typeof value === "string" ? !value.isWellFormed() : Object.values(value ?? {}).some(isBroken);
  const broken = blocks.find(isBroken);
  return broken && `message ${broken.message} has half a surrogate pair`;
};

const fewBreakpoints: Rule = ({ body }) => {
  const count = JSON.stringify(body).match(/[{,]"cache_control":\{/g)?.length ?? 0;
  return count > MAX_BREAKPOINTS && `${count} cache breakpoints, but at most ${MAX_BREAKPOINTS} are allowed`;
};

/** `drop_block` is ignored on purpose: gateways do not pass it on, and it costs the model its reasoning. */
const signedThinking: Rule = (request) => {
  if (request.protocol !== "anthropic") return;
  const thoughts = request.ofType("thinking");
  for (const thought of thoughts) {
    const where = `the thinking in message ${thought.message}`;
    if (!thought.signature) return `${where} has no signature`;
    const [text, prefix, previous] = thought.signature.split(".");
    if (text !== digest(thought.text)) return `${where} does not match its signature`;
    if (!bindsThinking(request.model)) continue;
    const expected = sign(thought.text, request.blocks.slice(0, request.blocks.indexOf(thought))).split(".");
    if (prefix !== expected[1]) return `${where} is bound to a history that has been edited`;
    if (thought !== thoughts[0] && previous !== expected[2]) return `${where} follows a gap in the thinking`;
  }
};

/** Older Claude needs the open turn's thinking back; DeepSeek and Kimi need that of every call. */
const returnedReasoning: Rule = (request, reasonedCalls) => {
  if (bindsThinking(request.model)) return;
  const lastPrompt = request.ofType("text").findLast((block) => block.role === "user")!.message;
  const from = request.protocol === "anthropic" ? lastPrompt : 0;
  const reasoned = new Set(request.ofType("thinking").map((thought) => thought.message));
  const call = request
    .ofType("call")
    .find(({ id, message }) => message > from && reasonedCalls.has(id) && !reasoned.has(message));
  return call && `call ${call.id} came back without its reasoning`;
};

const RULES = [
  pairedCalls,
  objectArguments,
  userHasLastWord,
  noEmptyContent,
  wellFormedText,
  fewBreakpoints,
  signedThinking,
  returnedReasoning,
];

/** `reasonedCalls` holds the ids of the calls that this model made after thinking. */
export function findRefusal(request: ModelRequest, reasonedCalls: ReadonlySet<string>) {
  for (const rule of RULES) {
    const refusal = rule(request, reasonedCalls);
    if (refusal) return refusal;
  }
}
