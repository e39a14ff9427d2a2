/** What the plugin adds to every request, which counts against its savings. */
import * as z from "zod";
import type { Config, ConfigSource } from "../kernel/index.ts";
import { createFeatures } from "./features.ts";
import type { Features, HostPort, ToolDefinition } from "./port.ts";

export function promptOf({ systemText, tools }: Features): string {
  const definitions = tools.map(
    (tool) => `${tool.name} ${tool.description} ${JSON.stringify(inputSchemaOf(tool))}`,
  );
  return [systemText, ...definitions].join("\n");
}

/** The same without a running OpenCode. Features use their host and their kernel only once called. */
export function pluginPrompt(config: ConfigSource, settings: Config): string {
  const kernel = (): never => {
    throw new Error("These features are only read, never run");
  };
  return promptOf(createFeatures({ config, settings, kernel, host: {} as HostPort }));
}

export function inputSchemaOf(tool: ToolDefinition): Record<string, unknown> {
  return { ...z.toJSONSchema(z.object(tool.args), { io: "input" }), $schema: undefined };
}
