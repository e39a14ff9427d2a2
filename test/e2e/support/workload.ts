import { sourceFile } from "./files.ts";
import type { PromptOptions, Session } from "./host/session.ts";
import { edit, read, shell, think, write, type Script } from "./model/script.ts";

const range = (count: number, first = 1) => Array.from({ length: count }, (_, index) => first + index);
const firstLine = (n: number) => sourceFile(`module${n}`, 1).trimEnd();

/** The project that the tasks work on. */
export const taskFiles = (count: number) =>
  Object.fromEntries(
    range(count).flatMap((n) => [
      [`src/module${n}.ts`, sourceFile(`module${n}`, 20)],
      [`docs/guide${n}.ts`, sourceFile(`guide${n}`, 100)],
    ]),
  );

/** Three steps of thinking, reading, editing and building, which add about 6,000 tokens of unique results. */
const task = (n: number): Script => [
  [think(`Task ${n} needs its module and guide.`), read(`src/module${n}.ts`), read(`docs/guide${n}.ts`)],
  [
    think(`Line 1 of module ${n} is wrong.`),
    `Mending module ${n} 🔧`,
    edit(`src/module${n}.ts`, firstLine(n), `// mended ${n}`),
  ],
  [
    think(`Build ${n} will tell.`),
    shell(`seq -f "build ${n}: compiled unit %g of the 📦 without warnings" 200`),
  ],
];

/** Runs `count` tasks, each in a turn of its own. */
export async function work(
  session: Pick<Session, "prompt">,
  count: number,
  { first = 1, ...options }: PromptOptions & { first?: number } = {},
) {
  for (const n of range(count, first)) {
    await session.prompt(
      `Do task ${n}`,
      [...task(n), [think(`Task ${n} builds.`), `Task ${n} is done.`]],
      options,
    );
  }
}

/** The steps of `count` tasks, for one long turn. */
export const tasks = (count: number, first = 1) => range(count, first).flatMap(task);

export const RULE = "Never rename an exported constant.";

/** Each task writes, tests, edits and reads a module of 260 lines. The first prompt has the rule. */
export async function writeModules(session: Pick<Session, "prompt">, count: number) {
  for (const n of range(count)) {
    const path = `src/module${n}.ts`;
    await session.prompt(`Write module ${n}. ${n === 1 ? RULE : ""}`.trim(), [
      [think(`Module ${n} does not exist yet.`), write(path, sourceFile(`module${n}`, 260))],
      shell(`seq -f "ok %g of module ${n}" 40; echo "checksum $((${n} * 7919))"`),
      edit(path, firstLine(n), `// mended ${n}`),
      read(path),
      `Module ${n} is done.`,
    ]);
  }
}
