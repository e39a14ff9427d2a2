import { expect, test } from "vitest";
import terminalNoise from "../../strategies/terminal-noise.ts";
import { command, lines, read, search, testStrategy } from "../../host-shared/testing.ts";

const coloured = lines(20).replaceAll(/^.*$/gm, "\x1b[32m✓\x1b[39m $& \x1b[2m3ms\x1b[22m");
const frames = (frame: (percent: number) => string) =>
  Array.from({ length: 101 }, (_, percent) => frame(percent)).join("\r");

async function sent(step: any) {
  const { texts } = await testStrategy(terminalNoise, [step]);
  return texts[0].replace(/\n\[dcp #1.*$/, "");
}

test("colour that only repeats the words goes, and the text stays", async () => {
  expect(await sent(command("npm test", coloured))).toBe(lines(20).replaceAll(/^.*$/gm, "✓ $& 3ms"));
});

test("codes may follow each other, and part a number from its unit", async () => {
  const line = "\x1b[1m\x1b[32mPASS\x1b[39m\x1b[22m cart\x1b[32m 15\x1b[2mms\x1b[22m\x1b[39m\n";
  expect(await sent(command("npm test", `${line.repeat(5)}end`))).toBe(`${"PASS cart 15ms\n".repeat(5)}end`);
});

test("a progress line keeps its last frame", async () => {
  const output = `Cloning\n${frames((percent) => `Receiving objects: ${percent}%, ${percent} KiB`)}, done.\nok`;
  expect(await sent(command("git clone x", output))).toBe(
    "Cloning\nReceiving objects: 100%, 100 KiB, done.\nok",
  );
});

test("a message stays even though a terminal would have overdrawn it", async () => {
  const output = `${frames((percent) => `Copying ${percent}%`)}\rwarning: disk is slow\rFinished`;
  expect(await sent(command("npm install", output))).toBe("Copying 100%\rwarning: disk is slow\rFinished");
});

test("CRLF is not a redraw", async () => {
  const output = Array.from({ length: 40 }, (_, index) => `Copying ${index}%\r\n`).join("");
  expect((await testStrategy(terminalNoise, [command("npm install", output)])).proposals).toEqual([]);
});

test.each([
  ["changed words", (n: number) => `limit${n} = \x1b[31m10\x1b[m\x1b[32m50\x1b[m`],
  ["a state that only colour tells", (n: number) => `\x1b[${31 + (n % 2)}m●\x1b[0m service${n}`],
  ["faint names", (n: number) => `\x1b[2mfeature${n}\x1b[22m`],
  ["struck words", (n: number) => `\x1b[9mstep ${n}\x1b[0m`],
  ["a colour that spans lines", (n: number) => (n % 2 ? "ok\x1b[0m" : "\x1b[31mstep")],
  ["a link", (n: number) => `\x1b]8;;https://example.com/${n}\x1b\\report\x1b]8;;\x1b\\`],
  ["cursor movements", (n: number) => `\x1b[1Astep ${n}`],
  ["rows that end in CR", (n: number) => `${n},10%\r${n + 1},50%\r${n + 2},100%\r`],
  ["equal rows that end in CR", () => "1/2,50%\r".repeat(40)],
  ["an overdrawn message", (n: number) => `[7/30] t6.sql\r[8/30] t7.sql ERR ${n}\r[30/30] t29.sql`],
  ["progress that falls back", (n: number) => `Load 90%\rLoad ${n}%\rLoad 100%`],
])("a log keeps %s", async (_, line) => {
  const output = Array.from({ length: 7 }, (_, n) => line(n)).join("\n");
  expect((await testStrategy(terminalNoise, [command("npm test", output)])).proposals).toEqual([]);
});

test("a long run of one line becomes a count", async () => {
  const warning = "warning: this call is deprecated and will be removed\n";
  expect(await sent(command("make", `${warning.repeat(50)}end`))).toBe(
    `${warning}[dcp the line above, 49 more times]\nend`,
  );
  expect(await sent(command("make", `${warning.repeat(8)}end`))).toBe(`${warning.repeat(8)}end`);
});

test.each([
  ["a read", read("log.txt", coloured)],
  ["a search", search("line", coloured)],
  ["a wrapper's read", command("rtk read grid.js", "  [0, 0, 0, 0, 0, 0, 0, 0, 0, 0],\n".repeat(12))],
  ["a diff", command("git diff", `@@ -1,20 +1,20 @@\n${coloured}`)],
  [
    "a command that prints a file",
    command("cat log.txt && make", coloured, {
      facts: { reads: [{ path: "/project/log.txt", whole: true }] },
    }),
  ],
])("%s holds a file's text, and stays as it is", async (_, step) => {
  expect((await testStrategy(terminalNoise, [step])).proposals).toEqual([]);
});
