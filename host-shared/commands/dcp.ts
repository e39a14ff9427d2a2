import { messageOf, type Conversation } from "../../kernel/index.ts";
import type { CommandDefinition, CommandReply, FeaturesContext } from "../features.ts";
import { clip, paragraphs, printableLines, table } from "../text/layout.ts";
import { describeStatus } from "./status.ts";
import { SUBCOMMANDS, type Invocation } from "./subcommands.ts";

const MAX_NAME_LENGTH = 30;

/** What to type in place of DCP's other subcommands. */
const COUNTERPARTS = new Map([
  ["decompress", "/dcp restore 17 brings a call back, and /dcp list shows the ids."],
  ["recompress", "/dcp unpin 17 lets a call go again, and /dcp sweep #17 then prunes it."],
  ["prune", "/dcp sweep prunes at once, and /dcp compress lets the model choose."],
  ["distill", "/dcp compress asks the model to replace results with its notes."],
]);

export function createCommand(
  { host, kernel, settings }: FeaturesContext,
  onChange: (sessionId: string) => void,
): CommandDefinition {
  async function dispatch(sessionId: string, name: string, text: string): Promise<string | CommandReply> {
    const conversation = (): Promise<Conversation> => host.loadConversation(sessionId);
    const invocation = { sessionId, text, kernel: kernel(), settings, conversation };
    if (name === "" || name === "help") return help(invocation);
    const subcommand = SUBCOMMANDS.find((each) => each.name === name);
    if (!subcommand) {
      const unknown = `There is no /dcp ${clip(name, MAX_NAME_LENGTH)}.`;
      const counterpart = COUNTERPARTS.get(name);
      return counterpart ? `${unknown}\n${counterpart}` : paragraphs([unknown], usage());
    }

    const reply = await subcommand
      .run(invocation)
      .catch((error: unknown) => `/dcp ${name}: ${messageOf(error)}`);
    if (subcommand.changesSession) onChange(sessionId);
    return reply;
  }

  return {
    name: "dcp",
    description: "Context pruning: context, stats, list, show, sweep, restore, …",
    async run(sessionId, args) {
      const [name = "", ...words] = args.trim().split(/\s+/);
      const reply = await dispatch(sessionId, name.toLowerCase(), words.join(" "));
      return typeof reply === "string" ? { text: printableLines(reply) } : reply;
    },
  };
}

async function help({ kernel, conversation }: Invocation): Promise<string> {
  const status = await conversation()
    .then((loaded) => kernel.reports.status(loaded))
    .then(describeStatus, (error: unknown) => [messageOf(error)]);
  return paragraphs(status, usage());
}

function usage(): string[] {
  return table(
    SUBCOMMANDS.map(({ name, parameters = "", summary }) => [`/dcp ${name} ${parameters}`.trim(), summary]),
  );
}
