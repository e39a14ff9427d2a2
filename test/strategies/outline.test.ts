import { describe, expect, test } from "vitest";
import { describe as describeCall } from "../../host-shared/index.ts";
import { command, lines, read, search } from "../../host-shared/testing.ts";
import { outlineOf } from "../../strategies/support/outline.ts";

/** Leaves the outline room for everything that the cases show. */
const filler = lines(60);

function outline({ result, ...rest }: any) {
  return outlineOf({ ...rest, text: result, lines: result.split("\n") }).replace("outline: ", "");
}
const ofFile = (name: string, text: string, part = {}) => outline(read(name, `${text}\n${filler}`, part));

/** With the facts that a host works out from the command line. */
function ofShell(line: string, output: string) {
  const call = { ...command(line, `${output}\n${filler}`), tool: "bash", providerId: "call" };
  return outline({ ...call, facts: describeCall(call, "/project") });
}

describe("paths", () => {
  test("are whole, however deep they lie", () => {
    const paths = ["a/b/c/d/index.ts", "a/b/c/d/e.ts", "x/b/c/d/index.ts"].map(
      (path) => `/home/me/shop/${path}`,
    );
    expect(outline(search("*.ts", `${paths.join("\n")}\n${filler}`))).toBe(
      "/home/me/shop/{a/b/c/d/{index.ts, e.ts}, x/b/c/d/index.ts}",
    );
  });

  test("close their braces when the list is cut", () => {
    const paths = Array.from({ length: 100 }, (_, n) => `src/part${n}.ts`);
    expect(outline(search("*.ts", paths.join("\n")))).toMatch(/^src\/\{part0\.ts, [^{}]*\.ts\}, \d+ more$/);
  });

  test.each([
    ["ls src test", "src:\na.ts\n\ntest:\nb.ts", "src/a.ts, test/b.ts"],
    [
      "ls -l",
      "-rw-r--r-- 1 me me 5 Jan  4 18:25 a.md\n-rw-r--r-- 1 me me 5 Jan  4 18:25 plan 2 b.md",
      "a.md",
    ],
    ["git status -s", " M src/a.ts\n D src/gone.ts\nR  src/old.ts -> src/new.ts", "src/a.ts"],
    ["git diff --stat", " .../deep/b.ts | 2 +-\n src/a.ts | 2 +-\n src/gone.ts | 2 --", "src/a.ts"],
    [
      "git diff",
      "diff --git a/old.ts b/new.ts\n--- a/old.ts\n+++ b/new.ts\n@@ -1 +1 @@\n lib/quoted.js",
      "new.ts",
    ],
    [
      "grep -h o a.js",
      "console.log(1)\n  this.state\nprocess.env: x\nsrc/b.js: No such file or directory",
      "",
    ],
    ["npx tsc", "src/a.ts(3,4): error TS1\ndb.example.com:5432: refused", "src/a.ts"],
    ["find .", `${"deep/".repeat(79)}a.tsx.map`, ""],
  ])("%s names only files that are there", (line, output, expected) => {
    expect(ofShell(line, output)).toBe(expected);
  });
});

describe("line numbers", () => {
  const source = "// A shop.\nclass Shop {}";
  const numbered = "     1\t// A shop.\n     2\tclass Shop {}";

  test.each([
    ["cat a.ts", source, "Shop:2"],
    ["sed -n '11,200p' a.ts", source, "Shop:12"],
    ["cat a.ts", `Wall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n${source}`, "Shop:2"],
    ["nl -ba a.ts | sed -n '1,90p'", numbered, "Shop:2"],
    ["echo a.ts; cat a.ts", `a.ts\n${source}`, "Shop"],
    ["tail -n 62 a.ts", source, "Shop"],
    ["nl a.ts", numbered, "Shop"],
    ["sed -n '11,200p' a.ts | cat -n", numbered, "Shop"],
    ["cat -n a.ts b.ts", numbered, "Shop"],
    ["nl -ba a.ts; nl -ba b.ts", numbered, "Shop"],
  ])("after %s are right or absent", (line, output, expected) => {
    expect(ofShell(line, output)).toBe(expected);
  });
});

describe("headings", () => {
  test.each([
    ["a code fence", "# Shop\n```sh\n# install\n```\n## Use", "Shop:1, Use:5"],
    ["a fence in a fence", "````md\n```sh\n# a\n```\n# b\n````\n## Use", "Use:7"],
    ["tildes", "~~~\n```\n# a\n~~~\n## Use", "Use:5"],
    ["front matter", "---\n# draft\nid: 1\n---\n# Shop", "Shop:5"],
    ["Windows line ends", "```\r\n# a\r\n```\r\n## Use\r", "Use:4"],
  ])("are not comments in %s", (_, text, expected) => {
    expect(ofFile("a.md", text)).toBe(expected);
  });

  test("are found in a part that begins inside a fence", () => {
    expect(ofFile("a.md", "```sh\nmake\n## build\n```\n## Use\n```js\n```", { first: 2 })).toBe("Use:5");
  });

  test("are whole or absent, and stand apart", () => {
    const long = `${"a".repeat(59)}👩‍👩‍👧`;
    expect(ofFile("a.md", `# ${long}\n## ${long.repeat(2)}\n## Buy, sell`)).toBe(`${long}:1, "Buy, sell":3`);
  });
});

test("calls, imports and prose are no declarations, and names are whole", () => {
  const source = [
    "  type Imported,",
    "  it('sells', () => {",
    "  expect(",
    "  ).toBe(1);",
    "type this in, please",
    "  sell(",
    "  ): void {",
    "function größe() {}",
  ];
  expect(ofFile("a.ts", source.join("\n"))).toBe("sell:6, größe:8");
});
