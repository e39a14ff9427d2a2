import { expect, test } from "vitest";
import overlap from "../../strategies/overlap.ts";
import supersedeWrites from "../../strategies/supersede-writes.ts";
import { edit, lines, read, removed, testStrategy, write } from "../../host-shared/testing.ts";

const content = lines(40);
const written = write("a.ts", content);

test("the content goes and the confirmation stays once a complete read shows the file", async () => {
  const { calls } = await testStrategy(supersedeWrites, [written, read("a.ts", content)], {
    alongside: [overlap],
  });
  expect(calls[0].input).toEqual({ path: "a.ts" });
  expect(calls[0].text).toMatch(/^Wrote the file\.\n\[dcp #1 left out of the call: content;/);
  expect(calls[1].state).toBe("whole");
});

test.each([
  ["a partial read", [written, read("a.ts", content, { last: 39 })]],
  ["a failed read", [written, read("a.ts", content, { error: "busy" })]],
  ["a read of another file", [written, read("b.ts", content)]],
  ["an earlier read", [read("a.ts", content), written]],
  ["a read that is gone", [written, removed(read("a.ts", content))]],
  ["a read after an edit", [edit("a.ts", "x", content), read("a.ts", content)]],
])("%s supersedes nothing", async (_, steps) => {
  expect((await testStrategy(supersedeWrites, steps)).proposals).toEqual([]);
});
