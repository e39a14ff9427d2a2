import { encode } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { pluginPrompt } from "../../host-shared/index.ts";
import { DISCARD, EXTRACT, inputSchemaOf, RECALL, SYSTEM_TEXT } from "../../host-shared/tools/prompt.ts";
import { ConfigSource } from "../../kernel/index.ts";

describe("the prompt", () => {
  async function promptWith(values: Record<string, unknown>) {
    const config = ConfigSource.of(values);
    return pluginPrompt((await config.current()).config);
  }

  test("stays under 550 tokens, schemas included", async () => {
    expect(encode(await promptWith({})).length).toBeLessThan(550);
  });

  test("explains handles, outlines, pointers and digests", () => {
    for (const term of ["[dcp #17]", "outline", "see #17", "[dcp folded", "| lines"])
      expect(SYSTEM_TEXT).toContain(term);
  });

  test("gives every argument one plain type, as strict providers demand", () => {
    const text = { type: "string" };
    const texts = { type: "array", items: text };
    expect([DISCARD, EXTRACT, RECALL].map(inputSchemaOf)).toEqual([
      { type: "object", properties: { ids: texts }, required: ["ids"] },
      { type: "object", properties: { ids: texts, distillation: texts }, required: ["ids", "distillation"] },
      { type: "object", properties: { id: text, lines: text, pattern: text } },
    ]);
  });

  test.each(["discard", "extract"])("does not mention %s when it is off", async (tool) => {
    expect(await promptWith({})).toContain(tool);
    expect(await promptWith({ tools: { [tool]: { enabled: false } } })).not.toContain(tool);
  });
});
