import { encode } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { pluginPrompt } from "../../host-shared/index.ts";
import { ConfigSource } from "../../kernel/index.ts";

describe("the prompt", () => {
  async function promptWith(values: Record<string, unknown>) {
    const config = ConfigSource.of(values);
    return pluginPrompt((await config.current()).config);
  }

  test("stays under 500 tokens, schemas included", async () => {
    expect(encode(await promptWith({})).length).toBeLessThan(500);
  });

  test.each(["discard", "extract"])("does not mention %s when it is off", async (tool) => {
    expect(await promptWith({})).toContain(tool);
    expect(await promptWith({ tools: { [tool]: { enabled: false } } })).not.toContain(tool);
  });
});
