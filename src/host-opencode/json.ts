/** Tool arguments come from a model, so no field can be trusted to have its declared type. */

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value if it is a string, otherwise the empty string. */
export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
