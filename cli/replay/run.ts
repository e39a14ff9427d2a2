import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { readExport } from "../../host-opencode/index.ts";
import { messageOf } from "../../kernel/index.ts";
import { printableJson } from "../json.ts";
import { sampleSession } from "../sample/session.ts";
import { withScratchFolder } from "../scratch.ts";
import type { ReplayOptions } from "./command.ts";
import { renderPage } from "./html/page.ts";
import { renderPicture } from "./html/picture.ts";
import { sourcesAt } from "./input/files.ts";
import { recentSources } from "./input/recent.ts";
import type { Source } from "./input/source.ts";
import { Progress } from "./progress.ts";
import { replayAll } from "./replay-all.ts";
import { Replayer } from "./replayer.ts";
import { reportOf } from "./report.ts";
import { renderText } from "./text-report.ts";
import { Threads } from "./threads.ts";

const SAMPLE: Source = {
  name: "sample",
  load: () => Promise.resolve({ agent: "OpenCode", ...readExport(sampleSession()) }),
};

/** The report goes to standard output, and all else to standard error. Any failure sets the exit code. */
export async function run(paths: readonly string[], options: ReplayOptions): Promise<void> {
  const progress = new Progress(process.stderr);
  const fail = (message: string): void => {
    progress.say(`error: ${message}`);
    process.exitCode = 1;
  };

  const outcome = await withScratchFolder("replay", async (scratch) => {
    const replayer = await Replayer.open(options);
    const { config: settings, notices } = replayer.loaded;
    for (const notice of notices) progress.say(`note: ${notice}`);
    try {
      const { errors, problems, untrusted } = replayer.strategies;
      for (const name of untrusted) progress.say(`note: ${name} is not run; that takes --project-strategies`);
      // A replay with a broken config or without one of the strategies would mislead.
      const mistakes = [...replayer.loaded.errors, ...errors, ...problems];
      if (!settings.enabled)
        mistakes.push(`${options.config}: "enabled" is false, so nothing would be pruned`);
      mistakes.forEach(fail);
      if (mistakes.length > 0) return undefined;
      const sources = await findSources(paths, options, scratch, progress);
      const threads = new Threads(replayer, options, sources.length);
      return await replayAll(sources, threads, settings, progress).finally(() => threads.dispose());
    } finally {
      await replayer.dispose();
    }
  });
  if (!outcome) return;

  const { replayed, skipped, errors } = outcome;
  new Set(replayed.flatMap(({ problems }) => problems)).forEach(fail);
  const report = { ...reportOf(replayed), skipped, errors };
  const isEmpty = report.sessions.length === 0;
  if (options.json) console.log(printableJson(report));
  else if (!isEmpty) console.log(renderText(report));
  for (const { source, message } of report.skipped) progress.say(`skipped ${source}: ${message}`);
  for (const { source, message } of report.errors) fail(`${source}: ${message}`);
  if (isEmpty) return;

  const save = async (path: string | undefined, render: () => string): Promise<void> => {
    if (path === undefined) return;
    try {
      await writePrivately(path, render());
      progress.say(`Wrote ${path}`);
    } catch (error) {
      fail(`${path} was not written: ${messageOf(error)}`);
    }
  };
  await save(options.html, () => renderPage(report, replayed));
  await save(options.svg, () => {
    if (replayed.length > 1)
      throw new Error(`a picture shows one session, and ${replayed.length} were replayed`);
    return renderPicture(report.sessions[0]!, replayed[0]!.steps);
  });
}

async function findSources(
  paths: readonly string[],
  { sample, recent: limit, opencode }: ReplayOptions,
  scratch: string,
  progress: Progress,
): Promise<Source[]> {
  const say = (message: string): void => progress.say(message);
  return [
    ...(sample ? [SAMPLE] : []),
    ...(limit ? await recentSources({ limit, opencode, scratch, say }) : []),
    ...(await Promise.all(paths.map(sourcesAt))).flat(),
  ];
}

/** The page names files and commands from the sessions. An older file is replaced, and its permissions with it. */
async function writePrivately(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, text, { mode: 0o600 });
}
