import type { ModelSpec } from "../model/catalog.ts";

export interface ModelRef {
  providerID: string;
  modelID: string;
}

export interface Setup {
  modelUrl: string;
  models: Record<string, ModelSpec>;
  model: ModelRef;
  plugins: { spec: string; options?: object }[];
}

/** A session's id, and the host's HTTP API as seen from that session's directory. */
export interface Target {
  id: string;
  directory: string;
  api(method: string, path: string, body?: object): Promise<any>;
}

/** A stored message, reduced to what tests ask about. */
export interface Stored {
  id: string;
  /** What the user typed. */
  prompt?: string;
  /** What is shown to the user alone. */
  notices: string[];
  results: string[];
  error?: string;
}

/** Everything that differs between the two lines of OpenCode. Each action resolves when the session is idle. */
export interface Driver {
  binary: string;
  eventsPath: string;
  config(setup: Setup): object;
  exportArguments(id: string): string[];
  toastOf(event: any): string | undefined;
  pluginFailures(session: Target, events: any[]): Promise<string[]>;
  create(project: Omit<Target, "id">): Promise<string>;
  prompt(
    session: Target,
    text: string,
    model: ModelRef,
    agent?: string,
    files?: { name: string; uri: string }[],
  ): Promise<void>;
  command(session: Target, name: string, text: string, model: ModelRef): Promise<void>;
  compact(session: Target, model: ModelRef): Promise<void>;
  abort(session: Target): Promise<void>;
  fork(session: Target, beforeMessage?: string): Promise<string>;
  revert(session: Target, message: string): Promise<void>;
  redo(session: Target): Promise<void>;
  delete(session: Target): Promise<void>;
  children(session: Target): Promise<string[]>;
  history(session: Target): Promise<any[]>;
  readStored(message: any): Stored;
}
