import { describe as group, expect, test } from "vitest";
import { facts, lines, shell } from "./calls.ts";

const inRepo = (...names: string[]) => names.map((name) => `/repo/${name}`);

group("a shell command", () => {
  test.each([
    ["cat a.ts", 30, 1, 30, true],
    ["cat -n < a.ts", 30, 1, 30, true],
    ["sed -n '1,220p' a.ts", 30, 1, 30, true],
    ["sed -n '1,30p' a.ts", 30, 1, 30, false],
    ["sed -n -e '10,+4p' a.ts", 5, 10, 14, false],
    ["sed -n '10,$p' a.ts 2>/dev/null", 5, 10, 14, false],
    ["head a.ts", 10, 1, 10, false],
    ["head -n 50 a.ts", 30, 1, 30, true],
    ["tail -n +20 a.ts | head -5", 5, 20, 24, false],
    ["nl -ba a.ts | sed -n '135,205p'", 71, 135, 205, false],
    ["cd src && cd .. && /bin/cat 'a'\".ts\" # the file", 3, 1, 3, true],
    [`bash -lc "sed -n '5,6p' a.ts"`, 2, 5, 6, false],
    ["LC_ALL=C cat \\\n a.ts |\n head -2", 2, 1, 2, false],
  ])("%s reads the lines that it printed", (command, count, first, last, whole) => {
    expect(shell(command, lines(count))).toMatchObject({
      kind: "read",
      command,
      reads: [{ path: "/repo/a.ts", span: { first, last }, whole }],
    });
  });

  test.each([
    ["tail -n 5 a.ts", lines(5)],
    ["head -c 100 a.ts", lines(5)],
    ["cat a.ts | grep x", lines(5)],
    ["sed 's/a/b/' a.ts", lines(5)],
    ["false || cat a.ts", lines(5)],
    ["cat a.ts; ls", "cat: a.ts: No such file or directory"],
    ["cat a.ts", "...output truncated...\n\nFull output saved to: /tmp/x\n\nline"],
    ["cat a.ts", "line\n[showing lines 9-9 of 9; full output saved to /tmp/x]"],
    ["cat a.ts", "[Old tool result content cleared]"],
  ])("%s claims no lines when it cannot tell which it shows", (command, result) => {
    expect(shell(command, result).reads).toEqual([{ path: "/repo/a.ts", whole: false }]);
  });

  test("can read several files and several parts of one", () => {
    expect(shell("cat a.ts; echo ---\nsed -n '1,5p;9p' b.ts", lines(20))).toMatchObject({
      kind: "read",
      reads: [
        { path: "/repo/a.ts", whole: true },
        { path: "/repo/b.ts", span: { first: 1, last: 5 } },
        { path: "/repo/b.ts", span: { first: 9, last: 9 } },
      ],
    });
  });

  test("follows workdir, and a cd only as far as its subshell", () => {
    const input = { command: "(cd lib && cat a.ts); cat my\\ b.ts src\\c.ts", workdir: "app" };
    expect(facts("shell", input).paths).toEqual([
      "/repo/app/lib/a.ts",
      "/repo/app/my b.ts",
      "/repo/app/src/c.ts",
    ]);
  });

  test("that failed names its file but has not read it", () => {
    expect(shell("cat .env", "no", { exitCode: 1 })).toMatchObject({
      failed: true,
      reads: [],
      paths: ["/repo/.env"],
    });
  });

  test.each([
    ["npm test 2>&1 | tail -20", "command", []],
    ["grep -A 3 a.b .env | head", "search", ["/repo/.env"]],
    ["git diff src/auth/a.ts", "command", ["/repo/src/auth/a.ts"]],
    ["git commit -m 'cat a.ts; done'", "command", []],
    ["python <<'EOF'\ncat a.ts\nit's\nEOF\nls b.ts", "command", ["/repo/b.ts"]],
  ])("%s reads no file", (command, kind, paths) => {
    expect(shell(command)).toMatchObject({ kind, reads: [], paths });
  });

  test.each(["cat > a.ts <<EOF\nx\nEOF", "echo x >> a.ts", "sed -i 's/a/b/' a.ts", "ls | tee a.ts"])(
    "%s changes a file",
    (command) =>
      expect(shell(command)).toMatchObject({ kind: "command", reads: [], changes: ["/repo/a.ts"] }),
  );
});

test.each([
  "node run.js $(cat a.ts)",
  "node run.js `cat a.ts`",
  'x="$(cat a.ts)"',
  "diff <(cat a.ts) b.ts",
  "cat <(sort a.ts)",
  "node run.js < a.ts",
  "cat a.ts > b.ts",
  "cat a.ts >/dev/null",
  "cat a.ts >&3",
  "cat 3< a.ts",
  "cat b.ts < a.ts",
  "cat a.ts | cat b.ts",
  "cat a.ts | head <<< x",
  "{ cat a.ts; } > b.ts",
  "(cat a.ts; echo) | head -1",
  "bash -c 'cat a.ts' | wc -l",
  "if [ -f x ]; then cat a.ts; fi",
  "case $x in y) cat a.ts;; esac",
  "while read x; do cat a.ts; done",
  "for f in a.ts; do cat $f; done",
  "show() { cat a.ts; }",
  "cat() { :; }; cat a.ts",
  "grep -q x b.ts && cat a.ts; echo done",
  "test -f x || exit 0; cat a.ts",
  "cat a.ts 2>/dev/null || echo none",
  "cat a.ts 2>/dev/null; ls",
  "cat a.ts &",
  "! cat a.ts",
  "cat $FLAGS a.ts",
  "head -n $N a.ts",
  "head -z a.ts",
  "cd $DIR && cat a.ts",
  "cd - && cat a.ts",
  "popd; cat a.ts",
  "test -d lib && cd lib; cat a.ts",
  "./cat a.ts",
  "PATH=bin cat a.ts",
  "rtk read a.ts",
  "cat a.ts; sed -i 1d a.ts",
  "cat a.ts | Select-Object -First 5",
  "cat a.ts; echo 'unclosed",
])("%s supersedes no read of a.ts", (command) => {
  const claims = shell(command, lines(3)).reads.filter(
    ({ path, whole, span }) => path === "/repo/a.ts" && (whole || span),
  );
  expect(claims).toEqual([]);
});

test.each([
  "npm run build && cat a.ts",
  "gofmt -w a.ts; cat a.ts",
  "cat b.ts && cat a.ts; ls",
  "cd lib; cd -; cat a.ts",
  "pushd lib && pushd x && popd && popd && cat a.ts",
  "cd $DIR; cd /repo; cat a.ts",
  "cd $DIR; cat /repo/a.ts",
  "timeout 5 cat -- a.ts 2>&1",
])("%s has shown all of a.ts", (command) => {
  expect(shell(command, lines(3)).reads).toContainEqual(
    expect.objectContaining({ path: "/repo/a.ts", whole: true }),
  );
});

test.each([
  ["rg -n x src | sort | uniq -c | head -5", "search"],
  ["find . -name '*.ts' -o -name '*.js' | wc -l", "search"],
  ["fd -e ts; ls -R", "search"],
  ["sed -n '/^class w/,/^}/{s/a/b/g;p}' a.ts", "read"],
  ["find . -name '*.tmp' -delete", "command"],
  ["find . -exec touch {} +", "command"],
  ["find . -fprint list", "command"],
  ["fd -Hx rm", "command"],
  ["rg --pre ./run x", "command"],
  ["RIPGREP_CONFIG_PATH=c rg x", "command"],
  ["rg $FLAGS x", "command"],
  ["tree -o tree.txt", "command"],
  ["ls | xargs rm", "command"],
  ["ls | sort -o list", "command"],
  ["ls | uniq - list", "command"],
  ["grep x a.ts | sh", "command"],
  ["grep x $(./list)", "command"],
  ['cat a.ts; echo "$(./deploy)"', "command"],
  ["cat a.ts; cat <<EOF\n$(./deploy)\nEOF", "command"],
  ["sed -n '1w copy' a.ts", "command"],
  ["sed 's/a/b/e' a.ts", "command"],
  ["sed -f script a.ts", "command"],
  ["tail -f a.log", "command"],
  ["cat a.ts; cd $DIR; cat b.ts", "command"],
])("%s is a %s, since a read or a search is safe to repeat", (command, kind) => {
  expect(shell(command).kind).toBe(kind);
});

test.each([
  ["sed -i '' -e s/a/b/ -e s/c/d/ a.ts b.ts", ["a.ts", "b.ts"]],
  ["sed -Ei.bak s/a/b/ a.ts", ["a.ts"]],
  ["sed -n '/x/w b.ts' a.ts", ["b.ts"]],
  ["perl -0pi -e 's/a/b/' a.ts", ["a.ts"]],
  ["gawk -i inplace '{print}' a.ts", ["a.ts"]],
  ["git checkout HEAD~1 -- a.ts", ["a.ts"]],
  ["git -C lib restore --source main a.ts", ["lib/a.ts"]],
  ["git apply <<EOF\n--- a/a.ts\n+++ b/a.ts\nEOF", ["a.ts"]],
  ["apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: a.ts\n*** End Patch\nEOF", ["a.ts"]],
  ["npx prettier --config c.json --write a.ts src", ["a.ts", "src"]],
  ["pnpm exec eslint a.ts --fix", ["a.ts"]],
  ["uv run ruff format a.py", ["a.py"]],
  ["cp lib/a.ts src/", ["src", "src/a.ts"]],
  ["mv a.ts b.ts", ["a.ts", "b.ts"]],
  ["make 2> err.log &>> all.log", ["err.log", "all.log"]],
  ["{ echo a; } > a.ts", ["a.ts"]],
  ['echo "$(date | tee a.ts)"', ["a.ts"]],
  ["sh -c 'cd lib; rm a.ts' 2>/dev/null", ["lib/a.ts"]],
  ['for f in a.ts b.ts; do sed -i 1d "$f"; done', ["a.ts", "b.ts"]],
  ["ls a.ts | xargs perl -pi -e y", ["a.ts"]],
  ["python3 - <<EOF\nPath('a.ts').write_text(x)\nEOF", ["a.ts"]],
  ["Set-Content -Path a.ts -Value x", ["a.ts"]],
  ["prettier --check a.ts; git restore --staged a.ts; git checkout -b fix; black --check a.py", []],
  ["docker rm web 2>/dev/null >NUL", []],
])("%s may change %j", (command, files) => {
  expect(shell(command).changes).toEqual(inRepo(...files));
});

test.each([
  ["C:\\repo", "cat /c/repo/a.ts", "C:/repo/a.ts"],
  ["C:\\repo", "cd /cygdrive/d; cat a.ts", "D:/a.ts"],
  ["C:\\repo", "cat /mnt/c/repo/a.ts", "C:/repo/a.ts"],
  ["/mnt/c/repo", "cat 'C:\\repo\\a.ts'", "/mnt/c/repo/a.ts"],
  ["/repo", "cat /c/repo/a.ts", "/c/repo/a.ts"],
])("in %s, %s names %s", (directory, command, path) => {
  expect(facts("bash", { command }, "", {}, directory).paths).toEqual([path]);
});

// Work that grew faster than the input would run into the test's timeout.
test.each([
  "(",
  "'",
  "\\",
  "<<a\n",
  "cd a;",
  "cat a|",
  "1",
  "a ",
  "/",
  "../",
  "bash -c ",
  "sed -n 1p a;",
  "$(",
  "$((",
  '"$(',
  "${a:-",
  "<(",
  "a() ",
  "if ",
  "rm $a $(ls b.c);",
  "uv run ",
  "eval ",
  "\n",
  "Found 1 matches\n",
])("250,000 characters of %j are no trouble", (piece) => {
  const text = piece.repeat(250_000 / piece.length);
  for (const command of [text, `cat ${text}`, `sed -n ${text} a`])
    expect(shell(command, text).command).toBe(command);
  for (const tool of ["grep", "glob", "edit", "todowrite"]) expect(facts(tool, {}, text).failed).toBe(false);
  expect(facts("read", { filePath: text }, `<path>${text}`).reads).toEqual([]);
});
