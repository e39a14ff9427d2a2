/** The plugin, with its real kernel, in stand-ins for OpenCode whose API can be made to fail. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import plugin from "../../host-opencode/server.ts";
import { scratchFolder } from "../e2e/support/files.ts";
import { MODEL, numberedLines, request2, v1, v2 } from "./builders.ts";

const COST = { input: 3, output: 15, cache: { read: 0.3, write: 3.75 } };
const MODEL_INFO = { ...v2.model, cost: COST, limit: { context: 200_000, output: 8000 } };
export const TITLE_PROMPT = "Name this session.";

export interface FakeOptions {
  /** Replaces every call that looks something up. */
  lookup?: () => Promise<any>;
  options?: object;
  version?: string;
}

/** A home folder for one test. Hosts that share it share their ledgers, as after a restart. */
export function useHome() {
  const home = scratchFolder();
  vi.stubEnv("XDG_CONFIG_HOME", join(home, "config"));
  vi.stubEnv("XDG_DATA_HOME", join(home, "data"));
  vi.stubEnv("OPENCODE_CONFIG_DIR", undefined);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true, maxRetries: 3 });
  });
  return home;
}

export async function fakeOpenCode1(directory: string, { lookup, options }: FakeOptions = {}) {
  const toasts: string[] = [];
  const answer = (data: unknown) => vi.fn(lookup ?? (async () => ({ data })));
  const providers = [{ id: MODEL.providerID, models: { [MODEL.modelID]: MODEL_INFO } }];
  const client = {
    app: { agents: answer([{ name: "title", prompt: TITLE_PROMPT }]) },
    config: { providers: answer({ providers }) },
    session: {
      get: answer({ id: "ses", agent: "plan", model: v2.model }),
      status: answer({}),
      messages: answer([]),
      prompt: answer({}),
      abort: answer(true),
    },
    tui: { showToast: async ({ body }: any) => toasts.push(body.message), publish: async () => ({}) },
  };
  const hooks: any = await plugin.server({ client, directory } as any, options);
  onTestFinished(() => hooks.dispose?.());

  async function system(opening: string) {
    const output = { system: [opening] };
    await hooks["experimental.chat.system.transform"]({ sessionID: "ses", model: MODEL_INFO }, output);
    return output.system;
  }

  return {
    hooks,
    client,
    toasts,
    system,
    isRegistered: Object.keys(hooks).length > 0,
    lookups: [client.app.agents, client.config.providers, client.session.get],
    stop: () => hooks.dispose(),
    /** Sends a history in which one file is read `reads` times. */
    async request(reads: number) {
      const now = { time: { created: Date.now() } };
      const steps = Array.from({ length: reads }, (_, index) => v1.assistant(`a${index}`, [v1.read()], now));
      const messages = [v1.user("u0"), ...steps];
      await hooks["experimental.chat.messages.transform"]({}, { messages });
      return { results: steps.map(({ parts }) => parts[1].state.output), system: await system("Agent") };
    },
    sendJunk: () =>
      hooks["experimental.chat.messages.transform"]({}, { messages: [{ info: { sessionID: "ses" } }] }),
  };
}

export async function fakeOpenCode2(
  directory: string,
  { lookup, options, version = "2.2.5" }: FakeOptions = {},
) {
  const toasts: string[] = [];
  const hooks: Record<string, any> = {};
  const tools: Record<string, unknown> = {};
  const answer = (data: unknown) => vi.fn(lookup ?? (async () => data));
  const emit = async (_: string, { type, message }: any) => void (type === "toast" && toasts.push(message));
  const context = {
    app: { version },
    location: { directory },
    options,
    model: { list: answer({ data: [{ ...MODEL_INFO, cost: [COST] }] }) },
    event: { subscribe: () => [] },
    session: {
      hook: async (name: string, hook: any) => (hooks[name] = hook),
      get: answer({}),
      context: answer([]),
    },
    tool: {
      transform: async (edit: any) => edit({ add: (tool: any) => (tools[tool.name] = tool) }),
      hook: async () => {},
    },
    command: { transform: async () => {} },
    rpc: { register: async () => ({ events: { emit } }) },
  };
  const stop = await plugin.setup(context as any);
  onTestFinished(() => stop?.());
  const send = async (messages: unknown[]) => {
    const request: any = { sessionID: "ses", model: v2.model, system: [], tools: { ...tools }, messages };
    await hooks.context(request);
    return request;
  };

  return {
    toasts,
    isRegistered: Object.keys(hooks).length > 0,
    lookups: [context.model.list, context.session.get],
    stop: () => stop!(),
    async request(reads: number) {
      const result = {
        type: "text",
        value: ["Read file a.ts, lines 1-150", ...numberedLines(150)].join("\n"),
      };
      const step = (_: unknown, index: number) =>
        request2.step(`a${index}`, [["read", { path: "a.ts" }, result]]);
      const { messages, system } = await send([
        request2.user("u0"),
        ...Array.from({ length: reads }, step).flat(),
      ]);
      return { results: messages.flatMap(({ content }: any) => content[0].result?.value ?? []), system };
    },
    sendJunk: () => send([{ role: "user" }]),
  };
}
