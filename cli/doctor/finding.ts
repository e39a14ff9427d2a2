/** A failure stops or harms pruning and makes the exit code 1. A warning does neither. */
export type Finding =
  | { readonly status: "ok" | "off"; readonly text: string }
  | { readonly status: "warning" | "failure"; readonly text: string; readonly cure: string };

export interface Check {
  readonly title: string;
  readonly findings: readonly Finding[];
}

export const ok = (text: string): Finding => ({ status: "ok", text });
export const off = (text: string): Finding => ({ status: "off", text });
export const warning = (text: string, cure: string): Finding => ({ status: "warning", text, cure });
export const failure = (text: string, cure: string): Finding => ({ status: "failure", text, cure });
