/** What the command line needs to understand OpenCode's sessions without OpenCode. */
export {
  findHostConfigFiles,
  namesOf,
  openCodeConfig,
  type OpenCodeConfigRequest,
  type OpenCodeLine,
} from "./config-files.ts";
export { isExport, readExport, type Export } from "./export/read-export.ts";
