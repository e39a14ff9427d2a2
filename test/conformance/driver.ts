/** A session as neither host stores it, and a request as neither protocol sends it. */
import type { CallAction } from "./stories/actions.ts";

export interface Exchange {
  tool: string;
  input: Record<string, unknown>;
  output: string;
  status: "completed" | "error";
  exit?: number;
  images: string[];
}

export interface Turn {
  id: string;
  role: "user" | "assistant";
  time: number;
  model: string;
  text?: string;
  thinking?: string;
  calls: Exchange[];
  /** On the question of a compaction: how many earlier messages it keeps. */
  tail?: number;
  isSummary?: boolean;
}

export type Block =
  | { kind: "user" | "assistant" | "thinking"; text: string }
  | { kind: "call"; tool: string; input: Record<string, unknown> }
  | { kind: "result"; tool: string; text: string; failed: boolean; images: string[] };

export interface Wire {
  /** Our system text and tool definitions. */
  opening: string;
  blocks: Block[];
}

/** What the plugin may ask of the simulated host. */
export interface World {
  directory: string;
  options: object;
  stored(sessionId: string): Turn[];
  problems: string[];
}

export interface Driver {
  start(): Promise<void>;
  stop(): Promise<void>;
  /** The request as the provider gets it, and as it would without the plugin. */
  request(sessionId: string, model: string): Promise<{ sent: Wire; whole: Block[] }>;
  tool(sessionId: string, messageId: string, name: string, input: object): Promise<string>;
  command(sessionId: string, args: string): Promise<void>;
  /** A call in this host's own format. */
  exchange(action: HostCall): Exchange;
}

export type HostCall = Exclude<CallAction, { pick: number }>;

/** Versions of one text differ in a few lines. */
export function linesOf(name: string, version: number, first = 1, last = 80) {
  return Array.from({ length: last - first + 1 }, (_, index) => {
    const number = first + index;
    return `export const ${name.replace(/\W/g, "_")}_${number} = compute(${number % 25 === 0 ? version : 0}, "${name}");`;
  });
}

export interface Dialect {
  pathArgument: string;
  shell: string;
  task: string;
  readOutput(file: string, numbered: string[], first: number): string;
}

export function toExchange(action: HostCall, { pathArgument, shell, task, readOutput }: Dialect): Exchange {
  const done = (
    tool: string,
    input: Exchange["input"],
    output: string,
    more: Partial<Exchange> = {},
  ): Exchange => ({ tool, input, output, status: "completed", images: [], ...more });
  const textOf = (name: string) => linesOf(name, action.version).join("\n");
  switch (action.tool) {
    case "read": {
      const { file, version, first } = action;
      const numbered = linesOf(file, version, first).map((line, index) => `${first + index}: ${line}`);
      return done(
        "read",
        { [pathArgument]: file, ...(first > 1 && { offset: first }) },
        readOutput(file, numbered, first),
      );
    }
    case "shell": {
      const { command, noise, exit, isInterrupted } = action;
      const output = `${noise}started\n${textOf(command)}\n${exit ? "Error: it broke" : "ok"}\n`;
      return done(shell, { command }, output, isInterrupted ? { status: "error" } : { exit });
    }
    case "edit": {
      const input = {
        [pathArgument]: action.file,
        oldString: textOf(action.file).slice(0, 600),
        newString: "x",
      };
      return action.fails
        ? done("edit", input, "oldString not found", { status: "error" })
        : done("edit", input, "Edit applied.");
    }
    case "write":
      return done("write", { [pathArgument]: action.file, content: textOf(action.file) }, "Wrote file.");
    case "image":
      return done("read", { [pathArgument]: "shot.png" }, "Image read successfully", {
        images: [`data:image/png;base64,${action.version}`],
      });
    case "task":
      return done(task, { prompt: "Look around" }, textOf("report"));
  }
}

export function limitOf(model: string) {
  return { context: model === "small-local" ? 24_000 : 200_000, output: 2000 };
}

export function costOf(model: string) {
  const price = model === "small-local" ? 0 : 3;
  return { input: price, output: 5 * price, cache: { read: price / 10, write: price * 1.25 } };
}
