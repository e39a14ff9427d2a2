import { expect, test } from "vitest";
import terminalNoise from "../../strategies/terminal-noise.ts";
import { command, lines, read, search, testStrategy } from "../../kernel/testing/index.ts";

const coloured = lines(20).replaceAll(/^.*$/gm, "\u001b[1m\u001b[32m$&\u001b[39m\u001b[22m");
const frames = (frame: (percent: number) => string) =>
  Array.from({ length: 101 }, (_, percent) => frame(percent)).join("\r");

async function sent(step: any) {
  const { texts } = await testStrategy(terminalNoise, [step]);
  return texts[0].replace(/\n\[dcp #1.*$/, "");
}

test("escape codes go and the text stays", async () => {
  expect(await sent(command("npm test", coloured))).toBe(lines(20));
});

test("a progress line keeps its last frame", async () => {
  const output = `Cloning\n${frames((percent) => `Receiving objects: ${percent}%, ${percent} KiB`)}, done.\nok`;
  expect(await sent(command("git clone x", output))).toBe(
    "Cloning\nReceiving objects: 100%, 100 KiB, done.\nok",
  );
});

test("a message stays even though a terminal would have overdrawn it", async () => {
  const output = `${frames((percent) => `Copying ${percent}%`)}\rwarning: disk is slow\rFinished`;
  expect(await sent(command("copy", output))).toBe("Copying 100%\rwarning: disk is slow\rFinished");
});

test("CRLF is not a redraw", async () => {
  const output = Array.from({ length: 40 }, (_, index) => `Copying ${index}%\r\n`).join("");
  expect((await testStrategy(terminalNoise, [command("copy", output)])).proposals).toEqual([]);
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
