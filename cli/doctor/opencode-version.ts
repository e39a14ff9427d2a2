import type { OpenCodeLine } from "../../host-opencode/index.ts";
import { messageOf } from "../../kernel/index.ts";
import { HOW_TO_INSTALL, lineOf, versionOf } from "../opencode.ts";
import { failure, ok, warning, type Finding } from "./finding.ts";

/** The releases that the end-to-end tests run. */
export const TESTED_VERSIONS: Readonly<Record<OpenCodeLine, string>> = { 1: "1.19.5", 2: "2.2.5" };

export interface OpenCode {
  /** The current line, where OpenCode does not say. */
  readonly line: OpenCodeLine;
  readonly finding: Finding;
}

export function findOpenCode(command: string): Promise<OpenCode> {
  return versionOf(command).then(judge, (error: unknown) => ({
    line: 2,
    finding: failure(messageOf(error), HOW_TO_INSTALL),
  }));
}

function judge(version: string): OpenCode {
  const line = lineOf(version);
  const tested = TESTED_VERSIONS[line];
  if (parseInt(version) !== line) {
    const text = `version ${version} is neither OpenCode 1 nor OpenCode 2`;
    return { line, finding: warning(text, "Use one of those, or update dcp-kernel.") };
  }
  if (version.localeCompare(tested, "en", { numeric: true }) < 0) {
    const text = `version ${version} is older than ${tested}, which dcp-kernel is tested with`;
    return { line, finding: warning(text, "Run `opencode upgrade`.") };
  }
  return { line, finding: ok(`version ${version}`) };
}
