/** What the command line needs to understand OpenCode's sessions without OpenCode. */
export { describe } from "./facts/describe.ts";
export { EQUIVALENT_TOOLS } from "./facts/tool-names.ts";
export { ExportError, readExport, type RecordedRequest, type RecordedSession } from "./export/read-export.ts";
export { pluginPrompt } from "./plugin-prompt.ts";
export { findHostConfigFiles } from "./config-files.ts";
