import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Terminal } from "./support/host/terminal.ts";
import { installedByName, LINES, read, sourceFile, startHost, writeFiles } from "./support/index.ts";

/** A terminal UI is slow to start on a busy machine. */
const PATIENCE = { timeout: 60_000, interval: 200 };

describe.each(LINES)("the terminal UI of OpenCode %i, with the plugin installed by name", (line) => {
  test("shows the panel, a command's answer and a toast", async () => {
    const host = await startHost(line, await installedByName());
    // OpenCode 1 keeps a list of its own for the terminal's plugins.
    if (line === 1)
      writeFiles(join(host.env.XDG_CONFIG_HOME, "opencode"), { "tui.json": { plugin: ["dcp-kernel"] } });
    const session = await host.session({ files: { "a.ts": sourceFile("a", 300) } });
    await session.prompt("Go", [read("a.ts")]);

    const terminal = new Terminal(host, session);
    onTestFinished(() => terminal.close());
    const shows = (pattern: RegExp) => expect.poll(() => terminal.screen(), PATIENCE).toMatch(pattern);
    await shows(
      /DCP *\n.*Context +[\d.]+K of \d+K \(\d+%\)\s*\n.*Saved .*\n.*Cache +warm\s*\n.*Waiting +0 tokens/,
    );

    terminal.type("/dcp sweep");
    await shows(/\/dcp sweep/);
    terminal.type("\r");
    await shows(/Swept 1 result/);
    await shows(/Waiting +[\d.]+K tokens/);

    const turn = session.prompt("Go on");
    await shows(/DCP pruned 1 result/);
    await turn;
    await shows(/Waiting +0 tokens/);
  });
});
