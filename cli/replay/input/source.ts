import type { Recording } from "../../../host-shared/index.ts";
import type { AgentName } from "../agents.ts";

export interface Session extends Recording {
  readonly agent: AgentName;
  /** Lines of a log that were left out, because they are not JSON. */
  readonly damagedLines?: number;
}

/** Is told how much text has been read so far. */
export type OnRead = (characters: number) => void;

/** One session to replay. It is loaded when its turn comes, so that few are in memory at once. */
export interface Source {
  /** A path or a session id. */
  readonly name: string;
  /** True for a file from an agent's own folder, which holds other things too. */
  readonly mayBeOther?: boolean;
  /** Rejects with the cause, without the name. */
  load(this: void, onRead?: OnRead): Promise<Session>;
}

export interface DatedSource extends Source {
  readonly agent: AgentName;
  /** Epoch milliseconds. */
  readonly updated: number;
}

/** The file holds something else, as opposed to a damaged session. */
export class NoSessionError extends Error {}

/** Stands for something that could not even be listed, so that it is reported like any bad file. */
export function failedSource(name: string, cause: string): Source {
  return { name, load: () => Promise.reject(new Error(cause)) };
}
