import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { createInterface } from "node:readline";
import type { Driver } from "./driver.ts";

export const PASSWORD = "test";
const authorization = `Basic ${btoa(`opencode:${PASSWORD}`)}`;

/** One `opencode serve` process. */
export class Server {
  url = "";
  /** Everything that the process printed. */
  output = "";
  private readonly process: ChildProcess;
  private readonly exited: Promise<unknown>;

  constructor(
    private readonly driver: Driver,
    cwd: string,
    env: NodeJS.ProcessEnv,
  ) {
    const args = ["serve", "--hostname", "127.0.0.1", "--port", "0"];
    this.process = spawn(driver.binary, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    const kill = () => this.process.kill("SIGKILL");
    process.once("exit", kill);
    this.exited = once(this.process, "exit").finally(() => process.off("exit", kill));
  }

  async connect(onEvent: (event: any) => void) {
    this.url = await new Promise((resolve, reject) => {
      const collect = (chunk: Buffer) => {
        this.output += chunk;
        const url = /listening on (\S+)\s/.exec(this.output)?.[1];
        if (url) resolve(url);
      };
      this.process.stdout!.on("data", collect);
      this.process.stderr!.on("data", collect);
      this.exited.then(() => reject(new Error(`OpenCode did not start:\n${this.output}`)), reject);
    });
    const [events] = await once(
      get(this.url + this.driver.eventsPath, { headers: { authorization } }),
      "response",
    );
    createInterface(events)
      .on("line", (line) => {
        if (!line.startsWith("data:")) return;
        const event = JSON.parse(line.slice("data:".length));
        onEvent(event.payload ?? event);
      })
      // The stream breaks off when the process is killed.
      .on("error", () => {});
  }

  async api(directory: string, method: string, path: string, body?: object) {
    const response = await fetch(this.url + path, {
      method,
      // A test that is busy for seconds would not notice that the server has closed a kept connection.
      headers: {
        authorization,
        connection: "close",
        "content-type": "application/json",
        "x-opencode-directory": directory,
      },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  async stop(signal: NodeJS.Signals) {
    this.process.kill(signal);
    await this.exited;
  }
}
