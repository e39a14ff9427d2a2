import type { Conversation, Host, OutputCap } from "../kernel/index.ts";

/**
 * All that we ask of a host. An adapter implements this, and passes the host's hooks and events on to a
 * `Runtime`. It only translates: any method may reject or never answer, and the runtime copes.
 */
export interface Adapter {
  /** The host's name, as messages to the user give it. */
  readonly name: string;
  /** The stored history as the next request would hold it, without calls that are still running. */
  loadConversation(sessionId: string): Promise<Conversation>;
  /** Only for a host that can look up a call from before a compaction. */
  readonly findCall?: Host["findCall"];
  /** The size at which the host cuts a tool's output. */
  outputCap(): Promise<OutputCap>;
  /** Shows a message for a moment. */
  toast(message: string, variant: ToastVariant): Promise<void>;
  /** Adds text that starts no turn and enters no request. Only called while the session is idle. */
  addToTranscript(sessionId: string, text: string): Promise<void>;
  /** True where the panel has room for one line only. */
  readonly hasStatusLine?: boolean;
  /** Replaces the figures that the user sees beside a session. */
  showPanel(content: PanelContent): Promise<void>;
}

export type ToastVariant = "info" | "warning";

export interface PanelContent {
  readonly sessionId: string;
  readonly text: string;
  /** What to show once the cache has expired. A delay, since the terminal may have another clock. */
  readonly later?: { readonly afterMs: number; readonly text: string } | undefined;
}
