import { distance } from "fastest-levenshtein";

/** Every strategy's section of the config has these keys, and the kernel reads them itself. */
export const COMMON_KEYS = ["enabled", "protectedTools"];

/** The common key that a user probably had in mind with an unknown one, if any. */
export function meantCommonKey(unknown: string): string | undefined {
  const key = unknown.toLowerCase();
  if (key.includes("protect")) return "protectedTools";
  if (key.startsWith("disable")) return "enabled";
  return COMMON_KEYS.find((common) => distance(key, common.toLowerCase()) <= 2);
}
