/** The agents whose sessions a replay reads, and whether the plugin runs in each. */
export const AGENTS = {
  OpenCode: { hasPlugin: true },
  Kilo: { hasPlugin: true },
  pi: { hasPlugin: true },
  "Claude Code": { hasPlugin: false },
  Codex: { hasPlugin: false },
} as const;

export type AgentName = keyof typeof AGENTS;
