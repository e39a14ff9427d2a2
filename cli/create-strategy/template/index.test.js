import assert from "node:assert/strict";
import { test } from "node:test";
import { command, read, testStrategy } from "dcp-kernel/testing";
import strategy from "./index.js";

const warnings = Array.from({ length: 10 }, (_, n) => `npm warn deprecated old-${n}@1.0.0: use new-${n}`);
const output = [...warnings, "added 120 packages"].join("\n");

test("folds the warnings and keeps the rest", async () => {
  const { texts } = await testStrategy(strategy, [command("npm install", output)]);
  assert.match(texts[0], /10 warnings\]\nadded 120 packages/);
});

test("leaves a run that is too short", async () => {
  const { states } = await testStrategy(strategy, [command("npm install", output)], {
    options: { minLines: 11 },
  });
  assert.deepEqual(states, ["whole"]);
});

test("leaves the text of a file", async () => {
  const { proposals } = await testStrategy(strategy, [read("install.log", output)]);
  assert.deepEqual(proposals, []);
});
