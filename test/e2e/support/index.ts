import { afterAll, afterEach, beforeAll, onTestFinished } from "vitest";
import { Host, type HostOptions, type Line } from "./host/host.ts";

export { scratchFolder, sourceFile, writeFiles, type Files } from "./files.ts";
export { Host, LINES, type HostOptions, type Line } from "./host/host.ts";
export type { Session } from "./host/session.ts";
export { BOUND_OPUS, DEEPSEEK, GPT, SONNET } from "./model/catalog.ts";
export { cacheBreaks, type ModelRequest } from "./model/request.ts";
export * from "./model/script.ts";
export { SUMMARY, TOO_LONG } from "./model/scripted-model.ts";
export { installedByName } from "./package/install.ts";

/** One host for all tests of the enclosing `describe`. */
export function useHost(line: Line, options?: HostOptions) {
  const host = new Host(line, options);
  beforeAll(async () => void (await host.start()));
  afterEach(() => host.model.assertNoRefusal());
  afterAll(() => host.stop());
  return host;
}

/** A host for the running test alone. */
export function startHost(line: Line, options?: HostOptions) {
  const host = new Host(line, options);
  onTestFinished(async () => {
    await host.stop();
    host.model.assertNoRefusal();
  });
  return host.start();
}
