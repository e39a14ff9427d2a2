/** What OpenCode 1's tools would answer in the made-up project. */
import type { Project, SourceFile } from "./project.ts";
import type { Random } from "./random.ts";

export const DIRECTORY = "/home/dev/shop";

export interface ToolUse {
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  readonly output: string;
  readonly exit?: number;
}

/** Searches and test runs reach this many of the newest files, so that results do not grow for ever. */
const FILES_IN_REACH = 4;

export class Tools {
  private uncommitted: string[] = [];

  constructor(
    private readonly project: Project,
    private readonly random: Random,
  ) {}

  read({ path, lines }: SourceFile, offset?: number, limit?: number): ToolUse {
    const first = offset ?? 1;
    const shown = lines.slice(first - 1, limit && first - 1 + limit);
    const last = first + shown.length - 1;
    const footer =
      last === lines.length
        ? `(End of file - total ${last} lines)`
        : `(Showing lines ${first}-${last} of ${lines.length}. Use offset=${last + 1} to continue.)`;
    const filePath = `${DIRECTORY}/${path}`;
    const numbered = shown.map((line, index) => `${first + index}: ${line}`).join("\n");
    const output = `<path>${filePath}</path>\n<type>file</type>\n<content>\n${numbered}\n\n${footer}\n</content>`;
    return { tool: "read", input: { filePath, ...(limit && { offset, limit }) }, output };
  }

  grep(pattern: string): ToolUse {
    const found = this.project.files.slice(-FILES_IN_REACH).map(({ path, lines }) => ({
      path,
      hits: lines.flatMap((line, at) => (line.includes(pattern) ? `  Line ${at + 1}: ${line}` : [])),
    }));
    const lists = found.flatMap(({ path, hits }) =>
      hits.length ? [`${DIRECTORY}/${path}:`, ...hits, ""] : [],
    );
    const output = [`Found ${found.flatMap(({ hits }) => hits).length} matches`, ...lists].join("\n");
    return { tool: "grep", input: { pattern, path: "src" }, output };
  }

  /** Rewrites the first statement of a function, and adds some. */
  edit(file: SourceFile, name: string): ToolUse {
    const at = lineOf(file, name) + 1;
    const added = Array.from({ length: this.random.between(2, 9) }, () => this.project.statement());
    const [removed] = file.lines.splice(at, 1, ...added);
    const above = file.lines.slice(at - 2, at);
    this.uncommitted.push(
      `--- a/${file.path}\n+++ b/${file.path}\n@@ -${at - 1},3 +${at - 1},${above.length + added.length} @@`,
      ...above.map((line) => ` ${line}`),
      `-${removed}`,
      ...added.map((line) => `+${line}`),
    );
    const [oldString, newString] = [[removed], added].map((lines) => [...above, ...lines].join("\n"));
    const input = { filePath: `${DIRECTORY}/${file.path}`, oldString, newString };
    return { tool: "edit", input, output: "Edit applied successfully." };
  }

  writeTests({ path, names }: SourceFile): ToolUse {
    const cases = names.map((name) =>
      [
        `test("${name} saves the record", async () => {`,
        `  const { context, id, record } = await seed({ size: ${this.random.between(1, 99)} });`,
        ...Array.from({ length: this.random.between(2, 5) }, () => this.project.statement()),
        `  expect(await ${name}(context, id)).toMatchObject(record);`,
        "});",
      ].join("\n"),
    );
    const input = { filePath: `${DIRECTORY}/${testPath(path)}`, content: cases.join("\n\n") };
    return { tool: "write", input, output: "Wrote file successfully." };
  }

  test(file: SourceFile, failing?: string): ToolUse {
    const { random } = this;
    const path = testPath(file.path);
    const cases = file.names.flatMap((name) =>
      ["saves the record", "rejects an unknown id"].map(
        (title) => ` ${name === failing ? "×" : "✓"} ${path} > ${name} > ${title} ${random.between(1, 40)}ms`,
      ),
    );
    const failure = failing && [
      ` FAIL  ${path} > ${failing}`,
      `AssertionError: expected ${random.between(100, 999)} to be ${random.between(100, 999)}`,
      ` ❯ ${failing} ${file.path}:${lineOf(file, failing) + 2}:3`,
    ];
    const verdict = failing ? `2 failed | ${cases.length - 2} passed` : `${cases.length} passed`;
    const lines = [
      ` RUN  v4.1.0 ${DIRECTORY}`,
      "",
      ...cases,
      "",
      ...(failure || []),
      `      Tests  ${verdict}`,
    ];
    return shell(`npx vitest run ${path}`, lines.join("\n"), failing ? 1 : 0);
  }

  diff(): ToolUse {
    return shell("git diff", this.uncommitted.join("\n"));
  }

  commit(subject: string): ToolUse {
    this.uncommitted = [];
    const hash = this.random.between(0x1000000, 0xfffffff).toString(16);
    return shell(`git commit -am "${subject}"`, `[main ${hash}] ${subject}`);
  }
}

/** Counted from 1. */
export function lineOf({ lines }: SourceFile, name: string): number {
  return lines.findIndex((line) => line.includes(`function ${name}(`)) + 1;
}

function testPath(path: string): string {
  return path.replace(".ts", ".test.ts");
}

function shell(command: string, output: string, exit = 0): ToolUse {
  return { tool: "bash", input: { command }, output, exit };
}
