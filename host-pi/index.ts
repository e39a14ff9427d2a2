/** What the command line needs to know of pi. */
export { agentFolder, piConfig, readPiJson, standingTrust } from "./config-files.ts";
