import { describe } from "../../host-shared/index.ts";

export const facts = (tool: string, input: any, result = "", fields = {}, directory = "/repo") =>
  describe(
    { providerId: "call", tool, input, result, status: "completed", attachments: [], ...fields },
    directory,
  );
export const shell = (command: string, result = "", fields = {}) =>
  facts("bash", { command }, result, fields);
export const lines = (count: number) => "line\n".repeat(count);
