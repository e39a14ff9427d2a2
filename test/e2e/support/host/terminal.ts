import { spawn, type IPty } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import type { Host } from "./host.ts";
import type { Session } from "./session.ts";

const SIZE = { cols: 160, rows: 50 };

/** OpenCode's terminal UI on a session of a running host, wide enough for its sidebar. */
export class Terminal {
  private readonly display = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  private readonly process: IPty;
  private readonly exited: Promise<unknown>;

  constructor({ line, server, driver, env }: Host, { id, directory }: Session) {
    const target = line === 1 ? ["attach", server.url, "--dir", directory] : ["--server", server.url];
    const options = { ...SIZE, name: "xterm-256color", cwd: directory, env };
    this.process = spawn(driver.binary, [...target, "--session", id], options);
    this.exited = new Promise((resolve) => this.process.onExit(resolve));
    this.process.onData((output) => this.display.write(output));
    this.display.onData((answer) => this.type(answer));
  }

  screen() {
    const { active } = this.display.buffer;
    const row = (index: number) => active.getLine(active.viewportY + index)?.translateToString();
    return Array.from({ length: SIZE.rows }, (_, index) => row(index)).join("\n");
  }

  type(keys: string) {
    this.process.write(keys);
  }

  async close() {
    this.process.kill("SIGKILL");
    await this.exited;
    this.display.dispose();
  }
}
