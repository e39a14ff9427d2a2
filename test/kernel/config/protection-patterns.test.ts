import { homedir } from "node:os";
import * as fc from "fast-check";
import picomatch from "picomatch";
import { describe, expect, it } from "vitest";
import { matchFiles } from "../../../kernel/protection/file-patterns.ts";
import { DEFAULT_PROTECTED_TOOLS, matchTools } from "../../../kernel/protection/tool-names.ts";

describe("matchFiles", () => {
  it.each([
    [
      "*.env",
      ["/repo/.env", "/repo/a/b/prod.env", "prod.env", "/elsewhere/.hidden/x.env"],
      ["/repo/env", "/repo/a.env.ts", "/repo/A.ENV"],
    ],
    [".env.*", ["/repo/.env.local", "api/.env.test"], ["/repo/.env", "/repo/x.env.local"]],
    ["**/secrets/**", ["/repo/secrets/.key", "/etc/secrets/a/b", "/repo/secrets"], ["/repo/secrets.ts"]],
    ["**/config/*.json", ["/repo/config/a.json", "x/config/.a.json"], ["/repo/config/a/b.json"]],
    [
      "src/auth/**",
      ["/repo/src/auth/a/b.ts", "./src/auth/a.ts", "src\\auth\\a.ts", "lib/../src/auth/a.ts"],
      ["/repo/src/authors/a.ts", "/other/src/auth/a.ts", "/repo/lib/src/auth/a.ts"],
    ],
    ["src/*", ["/repo/src/a.ts"], ["/repo/src/a/b.ts"]],
    ["./notes.md", ["/repo/notes.md"], ["/repo/docs/notes.md"]],
    ["/src/a.ts", ["/repo/src/a.ts", "/src/a.ts"], ["/repo/lib/src/a.ts"]],
    ["/etc/app/*", ["/etc/app/a"], ["/var/etc/app/a"]],
    ["../shared/**", ["/shared/a"], ["/other/a"]],
    ["~/.ssh/*", [`${homedir()}/.ssh/id`], ["/repo/.ssh/id"]],
    ["secrets", ["/repo/a/secrets/key"], ["/repo/secrets2/key"]],
    ["src/auth/", ["/repo/src/auth/a/b.ts"], ["/repo/src/auth.ts"]],
    ["src\\auth\\**", ["/repo/src/auth/a.ts"], ["/repo/src/a.ts"]],
    ["{src/a,lib}/*.{pem,k{e,a}y}", ["/repo/src/a/x.pem", "/repo/lib/x.key"], ["/repo/src/x.pem"]],
    ["key[0-9].?em", ["/repo/key1.pem"], ["/repo/keys.pem"]],
    ["key[!0-9]", ["/repo/keys"], ["/repo/key1"]],
    ["app/[id]/page.tsx", ["/repo/app/[id]/page.tsx"], ["/repo/app/id/page.tsx"]],
    ["app/\\[id\\]/*", ["/repo/app/[id]/page.tsx"], ["/repo/app/id/page.tsx"]],
    [
      "app/(auth)/[[...slug]]/+page.ts",
      ["/repo/app/(auth)/[[...slug]]/+page.ts"],
      ["/repo/app/auth/s/page.ts"],
    ],
    ["{{name}}/{a,b}", ["/repo/{{name}}/{a,b}", "/repo/{{name}}/a"], ["/repo/name/a"]],
    ["!keep.md", ["/repo/!keep.md"], ["/repo/other.md"]],
    ["src/**.ts", ["/repo/src/a.ts", "/repo/src/a/b/c.ts"], ["/repo/src/a.js"]],
    [" caf\u00e9/* ", ["/repo/cafe\u0301/menu"], ["/repo/cafe/menu"]],
    ["", [], ["/repo/a"]],
  ])("%j", (pattern, matching, others) => {
    expect([...matching, ...others].filter(matchFiles([pattern], "/repo"))).toEqual(matching);
  });

  it("finds the project's root above the working directory", () => {
    const matches = matchFiles(["src/auth/**"], "/repo/packages/web");
    expect(["/repo/src/auth/a.ts", "src/auth/a.ts", "../../src/auth/a.ts"].every(matches)).toBe(true);
    expect(matches("/repo/packages/api/src/auth/a.ts")).toBe(false);
  });

  it.each(["C:\\Work\\repo", "C:/Work/repo"])("ignores case and the kind of slash in %s", (directory) => {
    const matches = matchFiles(["src/auth/**", "*.env", "D:\\keys\\*"], directory);
    const matching = [
      "c:\\work\\Repo\\src\\Auth\\a.ts",
      "C:/Work/repo/src/auth/a.ts",
      "src\\auth\\a.ts",
      "E:\\.ENV",
      "d:/keys/a",
    ];
    expect([...matching, "D:\\Work\\repo\\src\\auth\\a.ts", "C:\\Work\\repo\\a.ts"].filter(matches)).toEqual(
      matching,
    );
  });

  it.each([
    ["*a".repeat(30) + "*b", "a".repeat(100_000)],
    ["**/a/".repeat(30) + "b", "a/".repeat(2000)],
    ["*a*/".repeat(30) + "b", `${"a".repeat(200)}/`.repeat(31)],
    ["+(a|aa)+(a|aa)b", "a".repeat(200)],
    ["{a,a}".repeat(8) + "[a]+[a]+[a]+[a]+[a]+[a]+[a]+b", "a".repeat(1000)],
    ["a**".repeat(40) + "b", "a/".repeat(200)],
  ])("does not backtrack on pattern %#", (pattern, path) => {
    expect(matchFiles([pattern], "/repo")(path)).toBe(false);
  });

  it("matches every name that DCP matches, whatever characters it holds", async () => {
    const literal = fc.string({
      unit: fc.constantFrom(..."ab.[]{}()!+@$^|,-:\"'#é"),
      minLength: 1,
      maxLength: 5,
    });
    const piece = fc.oneof(
      literal.map((text) => [text, text]),
      literal.map((text) => ["*", text]),
      fc.constantFrom(["?", "x"], ["*", ""], ["x/x", "x/x"]),
    );
    await fc.assert(
      fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
        const [pattern, path] = [0, 1].map((side) => `/x${pieces.map((pair) => pair[side]).join("")}`);
        return matchFiles([pattern], "/repo")(path);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  it("agrees with one picomatch expression on plain globs", async () => {
    const joined = (units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 4 });
    const glob = fc.array(
      fc.oneof(joined(["a", "b", "*a", "*b", "?", "[ab]", "{a,bb}"]), fc.constantFrom("*", "**")),
      { maxLength: 3 },
    );
    const path = fc.array(joined(["a", "b"]), { minLength: 1, maxLength: 4 });
    await fc.assert(
      fc.property(glob, fc.array(path, { minLength: 10 }), (parts, paths) => {
        const pattern = ["/r", ...parts, "*"].join("/");
        const files = paths.map((names) => `/r/${names.join("/")}`);
        expect(files.filter(matchFiles([pattern], "/"))).toEqual(
          files.filter((file) => picomatch(pattern)(file)),
        );
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe("matchTools", () => {
  const equivalents = [
    ["task", "subagent"],
    ["edit", "apply_patch", "patch"],
    ["bash", "shell"],
  ];
  const tools = [
    "task",
    "subagent",
    "patch",
    "skill",
    "question",
    "bash",
    "shell",
    "read",
    "mcp_db.query",
    "my_mcp_db",
  ];

  it("covers the built-in list and its equivalents", () => {
    expect(tools.filter(matchTools(DEFAULT_PROTECTED_TOOLS, equivalents))).toEqual([
      "task",
      "subagent",
      "patch",
      "skill",
      "question",
    ]);
  });

  it("takes globs and any case, also through an equivalent", () => {
    expect(tools.filter(matchTools(["mcp_*", "Read", "ba?h"], equivalents))).toEqual([
      "bash",
      "shell",
      "read",
      "mcp_db.query",
    ]);
  });

  it("matches nothing for an empty list or name", () => {
    expect(tools.filter(matchTools([], equivalents))).toEqual([]);
    expect(tools.filter(matchTools([""], equivalents))).toEqual([]);
  });
});
