/**
 * What a host implements to be tested by this folder. Its driver loads the real plugin into a stand-in
 * for the host, which takes its sessions from a `World` and shows there what the user would see.
 */
import type { PanelContent } from "../../host-shared/adapter.ts";
import type { Call, OutputCap, Usage } from "../../kernel/index.ts";

export interface Host {
  name: string;
  /** The tests of what a host does not have are left out. */
  lacks?: Partial<Record<"subagents" | "remoteApi" | "outputSetting" | "sidebar" | "lineNumbers", true>>;
  /** What the host calls a file's argument, its shell tool and its tool for subagents. */
  pathArgument: string;
  shell: string;
  task: string;
  /** A read of a file from line `first` to its end. */
  read(file: string, content: string, first?: number): Call;
  /** Starts the host with the plugin. */
  start(world: World): Promise<Driver>;
}

export interface Driver {
  stop(): Promise<void>;
  /** One step of the agent: the request as the provider gets it, and its messages without the plugin. */
  request(sessionId: string): Promise<{ opening: string; blocks: Block[]; whole: Block[] }>;
  endTurn(sessionId: string): Promise<void>;
  /** Runs one of our tools for the answer that is being written. Rejects with the tool's error. */
  tool(sessionId: string, messageId: string, name: string, input: object): Promise<Reply>;
  /** Announces a call of one of the host's tools. Rejects if the plugin refuses it. */
  beforeTool(sessionId: string, name: string, input: object): Promise<void>;
  /** The user types `/dcp` and `args`. */
  command(sessionId: string, args: string): Promise<void>;
  openPanel(sessionId: string): Promise<void>;
}

export interface World {
  directory: string;
  /** The plugin's config. */
  config: object;
  settings: HostSettings;
  session(id: string): Session;
  /** Every question that the plugin asks the host goes through here, and may be made to fail. */
  answer<Value>(question: string, find: () => Value): Promise<Value>;

  toast(message: string, variant: string): void;
  /** Text for the transcript, which no request will carry. */
  post(text: string): void;
  /** Text that the plugin sends to the model in the user's name. */
  prompt(text: string): void;
  showPanel(content: PanelContent): void;
}

export interface HostSettings {
  outputCap?: OutputCap;
  /** The host compacts this many tokens before the window is full. */
  compactionReserve?: number;
}

export interface Session {
  messages: Stored[];
  model: string;
  isSubAgent: boolean;
}

/** A message as no host stores it. */
export interface Stored {
  id: string;
  role: "user" | "assistant";
  time: number;
  model: string;
  text?: string;
  thinking?: string;
  calls: Call[];
  usage?: Usage;
  /** On the question of a compaction: how many earlier messages it keeps. Its summary comes next. */
  tail?: number;
  isSummary?: boolean;
}

/** A piece of a request as no protocol sends it. */
export type Block =
  | { kind: "user" | "assistant" | "thinking"; text: string }
  | { kind: "call"; tool: string; input: Record<string, unknown> }
  | { kind: "result"; tool: string; text: string; failed: boolean; images: string[] };

export interface Reply {
  text: string;
  attachments: string[];
}

const PRICED = { window: 1_000_000, prices: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 } };
const LOCAL = { window: 24_000, prices: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } };

export const SONNET = "claude-sonnet-4-5";
export const BOUND_OPUS = "claude-opus-5-5";
export const SMALL_LOCAL = "small-local";

/** The models that the host lists. Each answers with up to `MAX_OUTPUT` tokens. */
export const MODELS = { [SONNET]: PRICED, [BOUND_OPUS]: PRICED, "gpt-5.6": PRICED, [SMALL_LOCAL]: LOCAL };
export const MAX_OUTPUT = 2000;
