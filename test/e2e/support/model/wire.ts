import type { Block, Content, ModelRequest, Protocol } from "./request.ts";

/** Translates between one protocol and the neutral form. */
export interface Wire {
  protocol: Protocol;
  read(body: any): Block[];
  /** The whole answer, as server-sent events. */
  stream(request: ModelRequest, reply: Content[]): string;
}
