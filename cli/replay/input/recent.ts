import { count, messageOf } from "../../../kernel/index.ts";
import { HOW_TO_INSTALL, NotInstalledError } from "../../opencode.ts";
import { AGENTS, type AgentName } from "../agents.ts";
import { listOf } from "../wording.ts";
import { kiloAt, openCodeAt, recentExports, type Exporter } from "./recent-exports.ts";
import { logStores, recentLogs } from "./recent-logs.ts";
import { failedSource, type DatedSource, type Source } from "./source.ts";

export interface RecentOptions {
  readonly limit: number;
  /** The command that starts OpenCode, if the user has named one. */
  readonly opencode: string | undefined;
  readonly scratch: string;
  say(this: void, message: string): void;
}

type Search = readonly [agent: AgentName, find: () => Promise<DatedSource[]>];

/** The latest sessions of the project in the working directory, over all agents. Never rejects. */
export async function recentSources(options: RecentOptions): Promise<Source[]> {
  const { limit, say } = options;
  const searches = [
    ...(await searchesByCommand(options)),
    ...logStores().map((store): Search => [store.format.agent, () => recentLogs(store, limit)]),
  ];
  const found: DatedSource[] = [];
  const failures: Source[] = [];
  for (const [agent, find] of searches) {
    try {
      found.push(...(await find()));
    } catch (error) {
      failures.push(failedSource(`--recent, in ${agent}`, messageOf(error)));
    }
  }

  const agents = searches.map(([agent]) => agent);
  if (found.length === 0) return failures.length > 0 ? failures : [failedSource("--recent", whyNone(agents))];
  const latest = found.sort((a, b) => b.updated - a.updated).slice(0, limit);
  const shares = agents.map((agent) => `${latest.filter((each) => each.agent === agent).length} in ${agent}`);
  say(`This project's latest ${count(latest.length, "session")}: ${listOf(shares)}.`);
  return [...latest, ...failures];
}

/** An agent need not be installed, unless the user has said where it is. */
async function searchesByCommand({ opencode, limit, scratch }: RecentOptions): Promise<Search[]> {
  const searchOf = async (agent: AgentName, found: Promise<Exporter>, isNamed = false): Promise<Search[]> => {
    try {
      const exporter = await found;
      return [[agent, () => recentExports(exporter, limit, scratch)]];
    } catch (error) {
      const isMissing = error instanceof NotInstalledError;
      if (isMissing && !isNamed) return [];
      const cause = isMissing ? `${error.message}. ${HOW_TO_INSTALL}` : messageOf(error);
      return [[agent, () => Promise.reject(new Error(cause))]];
    }
  };
  const searches = await Promise.all([
    searchOf("OpenCode", openCodeAt(opencode ?? "opencode"), opencode !== undefined),
    searchOf("Kilo", kiloAt("kilo")),
  ]);
  return searches.flat();
}

function whyNone(installed: readonly AgentName[]): string {
  return installed.length > 0
    ? `found no session for ${process.cwd()} in ${listOf(installed)}. Run this in a project's folder.`
    : `found none of ${listOf(Object.keys(AGENTS))}. If OpenCode has another command, name it with --opencode.`;
}
