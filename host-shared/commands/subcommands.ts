import type { Config, Conversation, Kernel } from "../../kernel/index.ts";
import type { CommandReply } from "../features.ts";
import { choiceIn, idsIn, sweepScopeIn, targetsIn } from "./arguments.ts";
import { compressPrompt } from "./compress.ts";
import { describeContext } from "./context.ts";
import { describeList } from "./list.ts";
import { describeMode, describePinning, describeSweep, describeUnpinning } from "./receipts.ts";
import { describeCall, describeDigests } from "./show.ts";
import { describeStats } from "./stats.ts";

export interface Invocation {
  readonly sessionId: string;
  /** What follows the subcommand's name, with single spaces. */
  readonly text: string;
  readonly kernel: Kernel;
  readonly settings: Config;
  readonly conversation: () => Promise<Conversation>;
}

export interface Subcommand {
  readonly name: string;
  readonly parameters?: string;
  readonly summary: string;
  readonly changesSession?: boolean;
  /** Rejects with a message for the user. */
  run(invocation: Invocation): Promise<string | CommandReply>;
}

const NOTHING_YET = "This session has no messages yet.";

export const SUBCOMMANDS: readonly Subcommand[] = [
  {
    name: "context",
    summary: "What fills the context",
    async run({ kernel, conversation }) {
      const loaded = await conversation();
      return loaded.messages.length > 0 ? describeContext(await kernel.reports.context(loaded)) : NOTHING_YET;
    },
  },
  {
    name: "stats",
    summary: "Tokens and money saved",
    run: async ({ kernel, sessionId }) => describeStats(await kernel.reports.stats(sessionId)),
  },
  {
    name: "list",
    parameters: "[all]",
    summary: "What is folded, pruned or waiting",
    async run({ kernel, text, conversation }) {
      const showsAll = choiceIn(text, "all") !== undefined;
      return describeList(await kernel.reports.list(await conversation()), showsAll);
    },
  },
  {
    name: "show",
    parameters: "<id|digest>",
    summary: "What the model sees, and the original",
    async run({ kernel, text, conversation }) {
      const [id = "", ...rest] = text.split(" ");
      const showsAll = choiceIn(rest.join(" "), "all") !== undefined;
      if (id.toLowerCase() === "digest")
        return describeDigests(await kernel.reports.digests(await conversation()));
      return describeCall(await kernel.reports.call(await conversation(), id), showsAll);
    },
  },
  {
    name: "sweep",
    parameters: "[n|#ids]",
    summary: "Prune this turn, the last n calls, or these",
    changesSession: true,
    async run({ kernel, text, conversation }) {
      const scope = sweepScopeIn(text);
      return describeSweep(await kernel.steering.sweep(await conversation(), scope));
    },
  },
  {
    name: "restore",
    parameters: "<ids|all>",
    summary: "Bring results back and keep them",
    changesSession: true,
    async run({ kernel, text, conversation }) {
      const ids = idsIn(text);
      return describePinning(await kernel.steering.pin(await conversation(), ids));
    },
  },
  {
    name: "pin",
    parameters: "<ids|paths>",
    summary: "Protect results or files in this session",
    changesSession: true,
    async run({ kernel, text, conversation }) {
      const { ids, files } = targetsIn(text);
      if (ids === "all") throw new Error("Name the results. /dcp manual on stops pruning altogether.");
      return describePinning(await kernel.steering.pin(await conversation(), ids, files));
    },
  },
  {
    name: "unpin",
    parameters: "<pins|all>",
    summary: "Let them be pruned again",
    changesSession: true,
    async run({ kernel, text, conversation }) {
      const { ids, files } = targetsIn(text);
      return describeUnpinning(await kernel.steering.unpin(await conversation(), ids, files));
    },
  },
  {
    name: "manual",
    parameters: "[on|off]",
    summary: "Prune only when asked",
    changesSession: true,
    async run({ kernel, text, conversation }) {
      const choice = choiceIn(text, "on", "off");
      return describeMode(await kernel.steering.setManual(await conversation(), choice && choice === "on"));
    },
  },
  {
    name: "compress",
    parameters: "[focus]",
    summary: "Ask the model to sum up finished work",
    async run({ kernel, text, settings, conversation }) {
      const tool = (["extract", "discard"] as const).find((name) => settings.tools[name].enabled);
      if (!tool) return "The extract and discard tools are switched off. /dcp sweep needs neither.";
      const loaded = await conversation();
      if (!loaded.messages.some(({ calls }) => calls.length > 0))
        return "There are no tool results to compress.";
      const { mode, problems } = await kernel.reports.status(loaded);
      if (mode === "broken") return ["Nothing is pruned until the config is mended:", ...problems].join("\n");
      return { prompt: compressPrompt(tool, text) };
    },
  },
];
