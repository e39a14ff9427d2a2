import { execFile } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT, scratchFolder, writeFiles } from "../../e2e/support/files.ts";

/** `.ci/run` installs it. */
const OLD_BUN = join(CHECKOUT, "node_modules/@oven/bun-linux-x64/bin/bun");

test.runIf(existsSync(OLD_BUN))(
  "on Bun 1.3.14, a host exits after its workers have hung, idled and closed",
  async () => {
    const folder = scratchFolder();
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFiles(folder, {
      "hangs.js": "for (;;);",
      "host.js": `
      import { setTimeout } from "node:timers/promises";
      import { Pool } from ${JSON.stringify(join(CHECKOUT, "kernel/workers/pool.ts"))};
      const pool = Pool.acquire();
      const hangs = { address: import.meta.resolve("./hangs.js") };
      console.log(await pool.run("load", hangs, { timeoutMs: 100 }).catch(String));
      console.log((await pool.run("search", { lines: ["a"], pattern: "a" })).length);
      await setTimeout(100);
      const { threads } = pool.piscina;
      let ended = 0;
      for (const thread of threads) thread.on("exit", () => ended++);
      await pool.release();
      console.log(process.versions.bun, ended, "of", threads.length);`,
    });
    const { stdout } = await promisify(execFile)(OLD_BUN, [join(folder, "host.js")], { timeout: 30_000 });
    expect(stdout).toBe("Error: it ran for more than 300 ms\n1\n1.3.14 1 of 1\n");
  },
);
