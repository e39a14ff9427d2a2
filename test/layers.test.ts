import { ESLint } from "eslint";
import tseslint from "typescript-eslint";
import { expect, test } from "vitest";

// These files exist only here, so there are no types to check.
const eslint = new ESLint({ overrideConfig: tseslint.configs.disableTypeChecked });

async function brokenRules(file: string, code: string) {
  const [{ messages }] = await eslint.lintText(code, { filePath: file });
  return messages.map(({ ruleId }) => ruleId);
}

test.each([
  ["kernel", 'import "../host-opencode/index.ts";'],
  ["kernel", 'export * from "../strategies/index.ts";'],
  ["kernel", 'await import("../cli/main.ts");'],
  ["kernel", "await import(`../cli/main.ts`);"],
  ["kernel", 'import "@opencode/plugin";'],
  ["kernel", 'import "dcp-kernel/server";'],
  ["kernel", 'import "../../entries/server.js";'],
  ["kernel", 'import "tsyringe";'],
  ["strategies", 'import "../kernel/index.ts";'],
  ["strategies", 'import "../kernel/testing/index.ts";'],
  ["host-opencode", 'import "../kernel/workers/pool.ts";'],
  ["host-opencode", 'import "../kernel/testing/index.ts";'],
  ["host-pi", 'import "../host-opencode/index.ts";'],
  ["host-shared", 'import "@earendil-works/pi-ai";'],
  ["cli", 'import "../host-opencode/server.ts";'],
  ["host-shared", 'import "../host-opencode/index.ts";'],
  ["cli", 'import "../kernel/testing/index.ts";'],
  ["kernel/testing", 'import "../../strategies/index.ts";'],
])("ESLint refuses in %s: %s", async (layer, code) => {
  expect(await brokenRules(`${layer}/new.ts`, code)).toEqual([expect.stringMatching(/^no-restricted-/)]);
});

test.each([
  ["kernel/container.ts", 'import "tsyringe";'],
  ["strategies/new.ts", 'import "../kernel/strategy-api.ts";'],
  ["host-opencode/new.ts", 'import "../kernel/index.ts";'],
  ["cli/new.ts", 'import "../host-opencode/index.ts";'],
  ["host-opencode/new.ts", 'import "../host-shared/index.ts";'],
])("ESLint allows in %s: %s", async (file, code) => {
  expect(await brokenRules(file, code)).toEqual([]);
});
