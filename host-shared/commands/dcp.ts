import { messageOf, type Conversation } from "../../kernel/index.ts";
import type { CommandDefinition, CommandReply, FeaturesContext } from "../features.ts";
import { clip, paragraphs, printableLines, table } from "../text/layout.ts";
import { describeStatus } from "./status.ts";
import { SUBCOMMANDS, type Invocation } from "./subcommands.ts";

const MAX_NAME_LENGTH = 30;

export function createCommand(
  { host, kernel, settings }: FeaturesContext,
  onChange: (sessionId: string) => void,
): CommandDefinition {
  async function dispatch(sessionId: string, name: string, text: string): Promise<string | CommandReply> {
    const conversation = (): Promise<Conversation> => host.loadConversation(sessionId);
    const invocation = { sessionId, text, kernel: kernel(), settings, conversation };
    if (name === "" || name === "help") return help(invocation);
    const subcommand = SUBCOMMANDS.find((each) => each.name === name);
    if (!subcommand) return paragraphs([`There is no /dcp ${clip(name, MAX_NAME_LENGTH)}.`], usage());

    const reply = await subcommand
      .run(invocation)
      .catch((error: unknown) => `/dcp ${name}: ${messageOf(error)}`);
    if (subcommand.changesSession) onChange(sessionId);
    return reply;
  }

  return {
    name: "dcp",
    description: "Context pruning: context, stats, list, sweep, restore, …",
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
