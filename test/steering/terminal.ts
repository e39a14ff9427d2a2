import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Host, Session } from "../e2e/support/index.ts";

let terminals = 0;

/** OpenCode's terminal UI on a session of a running host, inside a tmux server of its own. */
export class Terminal {
  private readonly socket: string;

  constructor(
    private readonly host: Host,
    { id, directory }: Session,
    { columns = 160, rows = 50 } = {},
  ) {
    this.socket = join(host.home, `tmux-${++terminals}`);
    const { url } = host.server;
    const target = host.line === 1 ? ["attach", url, "--dir", directory] : ["--server", url];
    const window = ["-x", `${columns}`, "-y", `${rows}`, "-c", directory];
    this.tmux("new-session", "-d", ...window, host.driver.binary, ...target, "--session", id);
  }

  screen() {
    return this.tmux("capture-pane", "-p");
  }

  type(text: string) {
    this.tmux("send-keys", "-l", text);
  }

  press(key: string) {
    this.tmux("send-keys", key);
  }

  close() {
    this.tmux("kill-server");
  }

  private tmux(...args: string[]) {
    const env = { ...this.host.env, LANG: "C.UTF-8" };
    return execFileSync("tmux", ["-S", this.socket, ...args], { env, encoding: "utf8" });
  }
}
