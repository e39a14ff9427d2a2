/** A strategy's words end up on the user's terminal, so they leave the worker as plain text. */
import { excerpt, printable } from "../../support/wording.ts";
import { messageOf } from "../../support/errors.ts";

const MAX_MESSAGE_CHARACTERS = 200;
/** The file's name and the line in a frame of a stack trace. */
const FRAME = /([^\\/()\s?]+\.[cm]?[jt]s)(?:\?[^:]*)?:(\d+)(?::\d+)?\)?$/;

export function plainLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim().toWellFormed();
}

/** The message of what was thrown, and where it was thrown if that is known. */
export function describeThrow(error: unknown): string {
  const message = plainLine(excerpt(messageOf(error), 0, MAX_MESSAGE_CHARACTERS));
  const frames = error instanceof Error ? (error.stack ?? "").split("\n") : [];
  const place = FRAME.exec(frames.find((frame) => /^\s+at /.test(frame) && FRAME.test(frame)) ?? "");
  return place ? `${message} (${plainLine(place[1]!)}:${place[2]})` : message;
}
