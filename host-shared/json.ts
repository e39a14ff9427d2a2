/** Tool arguments come from a model, so no field can be trusted to have its declared type. */

export { isRecord } from "../kernel/index.ts";

/** The value if it is a string, otherwise the empty string. */
export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
