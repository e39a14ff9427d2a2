/** A plugin that stands in for ours inside a real OpenCode, and logs how long each call to ours takes. */
import { appendFileSync } from "node:fs";
import { timed } from "../support/timing.js";

const { DCP_ENTRY, DCP_TIMES } = process.env;

const watched =
  (name, work) =>
  async (...args) => {
    let outcome;
    const sample = await timed(() => (outcome = work(...args)).catch(() => undefined));
    appendFileSync(DCP_TIMES, `${JSON.stringify({ name, ...sample })}\n`);
    return outcome;
  };

const plugin = async () => (await import(DCP_ENTRY)).default;

async function server(...args) {
  const hooks = await (await plugin()).server(...args);
  const names = { "experimental.chat.messages.transform": "request", "command.execute.before": "command" };
  for (const [hook, name] of Object.entries(names)) hooks[hook] = watched(name, hooks[hook]);
  return hooks;
}

async function setup(context) {
  const { session, command } = context;
  const adding = (list) => ({
    add: (each) => list.add({ ...each, execute: watched("command", each.execute) }),
  });
  return (await plugin()).setup({
    ...context,
    session: session && {
      ...session,
      hook: (kind, edit) => session.hook(kind, watched("request", edit)),
    },
    command: { transform: (edit) => command.transform((list) => edit(adding(list))) },
  });
}

export default { id: "stopwatch", server: watched("start", server), setup: watched("start", setup) };
