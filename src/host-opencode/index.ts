/** What the command line needs to understand OpenCode's sessions without OpenCode. */
export { table } from "./text/layout.ts";
export { findHostConfigFiles, type OpenCodeLine } from "./config-files.ts";
export { ExportError, readExport, type RecordedSession } from "./export/read-export.ts";
export { describe } from "./facts/describe.ts";
export { EQUIVALENT_TOOLS } from "./facts/tool-names.ts";
export { createOpenCodeKernel } from "./opencode-kernel.ts";
export { pluginPrompt } from "./tools/prompt.ts";
