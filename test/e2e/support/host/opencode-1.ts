import { createRequire } from "node:module";
import { providerOf } from "../model/catalog.ts";
import type { Driver, Setup } from "./driver.ts";

const PACKAGES = { anthropic: "@ai-sdk/anthropic", openai: "@ai-sdk/openai-compatible" };

function providers({ models, modelUrl }: Setup) {
  const all: Record<string, any> = {};
  for (const [id, spec] of Object.entries(models)) {
    const { input, output, cacheRead, cacheWrite } = spec.cost;
    const options = { baseURL: modelUrl, apiKey: "scripted-api-key" };
    all[providerOf(spec)] ??= { npm: PACKAGES[spec.protocol], options, models: {} };
    all[providerOf(spec)].models[id] = {
      id: spec.servedAs,
      limit: spec.limit,
      cost: { input, output, cache_read: cacheRead, cache_write: cacheWrite },
      modalities: { input: ["text", "image"], output: ["text"] },
      reasoning: true,
    };
  }
  return all;
}

const toFilePart = ({ name, uri }: { name: string; uri: string }) => ({
  type: "file",
  filename: name,
  url: uri,
  mime: name.endsWith(".png") ? "image/png" : "text/plain",
});

export const opencode1: Driver = {
  binary: createRequire(import.meta.url).resolve("opencode-ai/bin/opencode.exe"),
  eventsPath: "/global/event",

  config: (setup) => ({
    autoupdate: false,
    share: "disabled",
    lsp: false,
    formatter: false,
    snapshot: false,
    permission: { "*": "allow", question: "deny", webfetch: "deny", websearch: "deny" },
    plugin: setup.plugins.map(({ spec, options }) => (options ? [spec, options] : spec)),
    model: `${setup.model.providerID}/${setup.model.modelID}`,
    enabled_providers: Object.keys(providers(setup)),
    provider: providers(setup),
  }),

  exportArguments: (id) => ["export", id],

  toastOf: ({ type, properties }) => (type === "tui.toast.show" ? properties.message : undefined),

  pluginFailures: async (_, events) =>
    events
      .map(({ properties }) => properties?.error?.data?.message ?? "")
      .filter((message) => /^Failed to (install|load) plugin/.test(message)),

  create: async ({ api }) => (await api("POST", "/session", { title: "Test" })).id,

  prompt: ({ api, id }, text, model, agent, files = []) =>
    api("POST", `/session/${id}/message`, {
      model,
      agent,
      parts: [{ type: "text", text }, ...files.map(toFilePart)],
    }),

  command: ({ api, id }, command, text, { providerID, modelID }) =>
    api("POST", `/session/${id}/command`, { command, arguments: text, model: `${providerID}/${modelID}` }),

  compact: ({ api, id }, model) => api("POST", `/session/${id}/summarize`, model),

  abort: ({ api, id }) => api("POST", `/session/${id}/abort`),

  fork: async ({ api, id }, messageID) => (await api("POST", `/session/${id}/fork`, { messageID })).id,

  revert: ({ api, id }, messageID) => api("POST", `/session/${id}/revert`, { messageID }),

  redo: ({ api, id }) => api("POST", `/session/${id}/unrevert`),

  delete: ({ api, id }) => api("DELETE", `/session/${id}`),

  children: async ({ api, id }) =>
    (await api("GET", `/session/${id}/children`)).map((child: any) => child.id),

  history: ({ api, id }) => api("GET", `/session/${id}/message`),

  readStored({ info, parts }) {
    const texts = parts.filter((part: any) => part.type === "text" && info.role === "user");
    return {
      id: info.id,
      prompt: texts.find((part: any) => !part.ignored && !part.synthetic)?.text,
      notices: texts.filter((part: any) => part.ignored).map((part: any) => part.text),
      results: parts.flatMap(({ type, state }: any) =>
        type === "tool" ? (state.output ?? state.error) : [],
      ),
      error: info.error && JSON.stringify(info.error),
    };
  },
};
