import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { snapshotSources } from "./support/files.ts";
import { cacheBreaks, LINES, read, scratchFolder, sourceFile, useHost, writeFiles } from "./support/index.ts";

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

/** Our plugin, whose lookups fail or never answer once the project holds a file named `broken`. */
snapshotSources(folder);
writeFiles(folder, {
  "entries/server.js": `
    import { existsSync } from "node:fs";
    import plugin from "../host-opencode/server.ts";

    const fail = () => Promise.reject(new Error("down"));
    const hang = () => new Promise(() => {});
    const replace = (object, fields) => new Proxy(object, { get: (_, key) => fields[key] ?? object[key] });
    const breakApi = (api, directory) =>
      existsSync(directory + "/broken")
        ? replace(api, {
            session: replace(api.session, { get: hang, context: fail }),
            config: { providers: fail },
            model: { list: fail },
          })
        : api;

    export default {
      id: plugin.id,
      server: (input) => plugin.server({ ...input, client: breakApi(input.client, input.directory) }),
      setup: (context) => plugin.setup(context.session ? breakApi(context, context.location.directory) : context),
    };`,
});

describe.each(LINES)("when the API of OpenCode %i fails", (line) => {
  const host = useHost(line, { plugin: pathToFileURL(folder).href });

  test("requests go out with the decisions already made, and the user is told once", async () => {
    const session = await host.session({ files: { "a.ts": sourceFile("a") } });
    await session.prompt("Go", [read("a.ts"), read("a.ts")]);
    writeFiles(session.directory, { broken: "" });
    await host.restart();
    await session.prompt("Go on", [read("broken")]);

    const [first, second] = session.lastRequest.results;
    expect(second.length).toBeLessThan(first.length / 10);
    expect(cacheBreaks(session.requests)).toEqual([]);
    await expect.poll(() => host.toasts.filter((toast) => toast.includes("API"))).toHaveLength(1);
  });
});
