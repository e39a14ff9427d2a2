import { clip } from "../../host-shared/index.ts";
import { printable } from "../../kernel/index.ts";

/** A run that ends sooner than this shows no progress. */
const QUIET_MS = 1000;
const REDRAW_MS = 100;
/** A log cannot be redrawn, so it gets a line now and then. */
const LOG_MS = 5000;

type Stream = Pick<NodeJS.WriteStream, "write" | "isTTY" | "columns">;

/** A status line, and the messages that must not be mixed into it. */
export class Progress {
  private dueAt: number;
  private isDrawn = false;

  constructor(
    private readonly stream: Stream,
    private readonly now = (): number => performance.now(),
  ) {
    this.dueAt = now() + (stream.isTTY ? QUIET_MS : LOG_MS);
  }

  show(status: string): void {
    const { stream } = this;
    if (this.now() < this.dueAt) return;
    this.dueAt = this.now() + (stream.isTTY ? REDRAW_MS : LOG_MS);
    if (!stream.isTTY) return this.say(status);
    this.clear();
    // A line that wraps could not be erased.
    stream.write(stream.columns ? clip(status, stream.columns - 1) : printable(status));
    this.isDrawn = true;
  }

  say(message: string): void {
    this.clear();
    this.stream.write(`${printable(message)}\n`);
  }

  clear(): void {
    if (this.isDrawn) this.stream.write("\r\x1B[K");
    this.isDrawn = false;
  }
}
