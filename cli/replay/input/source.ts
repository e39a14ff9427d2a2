import type { RecordedSession } from "../../../host-opencode/index.ts";

/** One session to replay. It is loaded when its turn comes, so that one at a time is in memory. */
export interface Source {
  /** A path or a session id. */
  readonly name: string;
  /** Rejects with the cause, without the name. */
  load(): Promise<RecordedSession>;
}

/** Stands for something that could not even be listed, so that it is reported like any bad file. */
export function failedSource(name: string, cause: string): Source {
  return { name, load: () => Promise.reject(new Error(cause)) };
}
