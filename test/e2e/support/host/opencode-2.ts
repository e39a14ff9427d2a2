import { createRequire } from "node:module";
import { providerOf } from "../model/catalog.ts";
import type { Driver, ModelRef, Setup, Target } from "./driver.ts";

const PACKAGES = {
  anthropic: "@opencode/ai/providers/anthropic",
  openai: "@opencode/ai/providers/openai-compatible",
};

/** These would look for a hosted service or for model servers on this machine. */
const DISABLED_PLUGINS = ["ollama", "lmstudio", "vllm", "opencode"].map(
  (name) => `-opencode.provider.${name}`,
);

function providers({ models, modelUrl }: Setup) {
  const all: Record<string, any> = {};
  for (const [id, spec] of Object.entries(models)) {
    const { input, output, cacheRead, cacheWrite } = spec.cost;
    const settings = { baseURL: modelUrl, apiKey: "scripted-api-key" };
    all[providerOf(spec)] ??= { package: PACKAGES[spec.protocol], settings, models: {} };
    all[providerOf(spec)].models[id] = {
      modelID: spec.servedAs,
      limit: spec.limit,
      cost: { input, output, cache: { read: cacheRead, write: cacheWrite } },
      capabilities: { tools: true, input: ["text", "image"], output: ["text"] },
    };
  }
  return all;
}

async function runToIdle({ api, id }: Target, action: string, body: object) {
  await api("POST", `/api/session/${id}/${action}`, body);
  await api("POST", `/api/experimental/session/${id}/wait`);
}

async function select({ api, id }: Target, { providerID, modelID }: ModelRef, agent?: string) {
  const { data } = await api("GET", `/api/session/${id}`);
  if (data.model?.id !== modelID) {
    await api("POST", `/api/session/${id}/model`, { model: { providerID, id: modelID } });
  }
  if (agent && data.agent !== agent) await api("POST", `/api/session/${id}/agent`, { agent });
}

const resultOf = ({ error, content }: any) =>
  error?.message ?? content.flatMap((item: any) => item.text ?? []).join("\n");

export const opencode2: Driver = {
  binary: createRequire(import.meta.url).resolve("@opencode/cli/bin/opencode.exe"),
  eventsPath: "/api/event",

  config: (setup) => ({
    update: "disable",
    share: "disabled",
    snapshots: false,
    lsp: false,
    formatter: false,
    permissions: [
      { action: "*", resource: "*", effect: "allow" },
      ...["question", "webfetch", "websearch"].map((action) => ({ action, resource: "*", effect: "deny" })),
    ],
    plugins: [...DISABLED_PLUGINS, ...setup.plugins.map(({ spec, options }) => ({ package: spec, options }))],
    model: `${setup.model.providerID}/${setup.model.modelID}`,
    providers: providers(setup),
  }),

  exportArguments: (id) => ["session", "export", "--standalone", id],

  // The server has no toasts here: a plugin sends an event to its terminal half, which shows one.
  toastOf: ({ type, data }) => (type.startsWith("rpc.") ? data?.message : undefined),

  pluginFailures: async ({ api }) =>
    (await api("GET", "/api/plugin")).data.flatMap(({ state }: any) => state.error ?? []),

  create: async ({ api, directory }) =>
    (await api("POST", "/api/session", { title: "Test", location: { directory } })).data.id,

  async prompt(session, text, model, agent, files) {
    await select(session, model, agent);
    await runToIdle(session, "prompt", { text, files });
  },

  command: (session, name, text) => runToIdle(session, "command", { name, text }),

  compact: (session) => runToIdle(session, "compact", {}),

  abort: (session) => runToIdle(session, "interrupt", {}),

  fork: async ({ api, id }, before) => (await api("POST", `/api/session/${id}/fork`, { before })).data.id,

  revert: ({ api, id }, messageID) => api("POST", `/api/session/${id}/revert/stage`, { messageID }),

  async redo({ api, id }) {
    await api("DELETE", `/api/session/${id}/revert`);
    await api("POST", `/api/experimental/session/${id}/wait`);
  },

  delete: ({ api, id }) => api("DELETE", `/api/session/${id}`),

  children: async ({ api, id }) =>
    (await api("GET", `/api/session?parentID=${id}&order=asc`)).data.map((child: any) => child.id),

  async history({ api, id }) {
    const { messages } = (await api("GET", `/api/experimental/session/${id}/export`)).data;
    // A message that starts no turn waits in the inbox until the next prompt.
    const inbox = (await api("GET", `/api/session/${id}/inbox`)).data;
    return [...messages, ...inbox.map(({ payload, ...item }: any) => ({ ...item, ...payload }))];
  },

  readStored: ({ id, type, text, description, content = [], error }) => ({
    id,
    prompt: type === "user" ? text : undefined,
    notices: type === "synthetic" && description ? [description] : [],
    results: content.filter((part: any) => part.type === "tool").map((part: any) => resultOf(part.state)),
    error: error && JSON.stringify(error),
  }),
};
