/** A user's config folders on disk, under the real kernel and real workers. */
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { describe as describeCall } from "../../host-shared/index.ts";
import { openCodeConfig } from "../../host-opencode/index.ts";
import { ConfigSource, createKernel } from "../../kernel/index.ts";
import { BUILT_IN_STRATEGIES } from "../../strategies/index.ts";
import { writeFiles, type Files } from "../e2e/support/files.ts";
import { App, Chat, scratch } from "../kernel/chat.ts";

export const GLOBAL = ".config/opencode";
export const LOCAL = "project/.opencode";
export const LOOSE = `${LOCAL}/dcp-strategies`;

const TWO_BUILT_INS = BUILT_IN_STRATEGIES.filter((address) => /deduplication|purge-errors/.test(address));

/** `files` are relative to a new home folder. A busy machine must not decide a test, so limits are long. */
export function project(files: Files, workers = {}, strategies = TWO_BUILT_INS) {
  const home = scratch();
  const directory = join(home, "project");
  writeFiles(home, files);
  writeFiles(directory, {});
  const app = new App();
  const unused = app.kernel;
  onTestFinished(() => unused.dispose());
  app.kernel = createKernel({
    directory,
    strategies,
    dataDirectory: app.dataDirectory,
    now: () => app.now,
    config: new ConfigSource(
      openCodeConfig({
        line: 2,
        directory,
        env: { HOME: home },
        pluginOptions: {
          workers: { deadlineMs: 50_000, strategyTimeoutMs: 15_000, ...workers },
          tools: { settings: { nudgeEnabled: false } },
        },
      }),
    ),
    host: {
      describe: (call) => describeCall(call, "/project"),
      notify: (notice) => app.notices.push(notice),
    },
  });
  const tidy = (message: string) => message.replaceAll(home, "~");
  return {
    home,
    app,
    chat: () => new Chat(app),
    write: (more: Files) => writeFiles(home, more),
    /** What the loader found beside the built-ins. */
    async load() {
      const list = await app.kernel.strategies();
      const added = list.strategies.filter(({ address }) => !strategies.includes(address));
      return {
        all: list.strategies,
        added,
        running: added.filter(({ enabled }) => enabled).map(({ name }) => name),
        problems: list.problems.map(tidy),
        protectedTools: list.protectedTools,
        errors: list.errors.map(tidy),
      };
    },
  };
}
