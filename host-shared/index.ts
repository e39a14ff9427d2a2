/** What the command line needs of every host. */
export { createAgentKernel } from "./agent-kernel.ts";
export { describe } from "./facts/describe.ts";
export { EQUIVALENT_TOOLS } from "./facts/tool-names.ts";
export { textOf } from "./json.ts";
export type { RecordedMessage, Recording } from "./recording.ts";
export { clip, table } from "./text/layout.ts";
export { pluginPrompt } from "./tools/prompt.ts";
