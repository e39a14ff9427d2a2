import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { snapshotSources } from "./support/files.ts";
import { cacheBreaks, LINES, read, scratchFolder, sourceFile, useHost, writeFiles } from "./support/index.ts";

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

/** A plugin that replaces a word in every result, and adds a part of a type that nobody knows. */
function neighbour(word: string) {
  const source = `
    const swap = (text) => text.replaceAll("${word}", "${word.toUpperCase()}");
    export default {
      id: "${word}",
      server: async () => ({
        async "experimental.chat.messages.transform"(_, { messages }) {
          for (const { parts } of messages) {
            for (const { state } of parts) if (state?.output) state.output = swap(state.output);
            parts.unshift({ type: "hologram" });
          }
        },
      }),
      async setup({ session }) {
        await session?.hook("context", async (request) => {
          request.messages = JSON.parse(swap(JSON.stringify(request.messages)));
        });
      },
    };`;
  writeFiles(join(folder, word), {
    "package.json": { name: word, type: "module", exports: { "./server": "./server.js" } },
    "server.js": source,
  });
  return pathToFileURL(join(folder, word)).href;
}

snapshotSources(join(folder, "ours"));
const ours = pathToFileURL(join(folder, "ours")).href;
const otherPlugins = [neighbour("apple"), ours, neighbour("pear")];

describe.each(LINES)("between two plugins that edit messages, on OpenCode %i", (line) => {
  const host = useHost(line, { plugin: false, otherPlugins });

  test("all three take effect and the cache holds", async () => {
    const session = await host.session({ files: { "a.ts": `// apple pear\n${sourceFile("a")}` } });
    const requests = await session.prompt("Go", [read("a.ts"), read("a.ts"), "Done."]);

    const [first, second] = session.lastRequest.results;
    expect(first).toContain("APPLE PEAR");
    expect(second.length).toBeLessThan(first.length / 10);
    expect(cacheBreaks(requests)).toEqual([]);
    expect(host.toasts.join()).not.toContain("could not");
  });
});
