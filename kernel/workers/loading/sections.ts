/** Judges the config's `strategies` section against the strategies that are there. */
import { distance } from "fastest-levenshtein";
import type { LoadedConfig } from "../../config/loaded-config.ts";
import { keyName, nearestName, quote } from "../../config/wording.ts";
import type { LoadedStrategy } from "../protocol.ts";
import type { Absentee } from "./discover.ts";
import { meantCommonKey } from "./common-keys.ts";

/** Up to this many slips, a name is taken for a misspelling of another. */
const NEAR = 2;

export interface Mistake {
  readonly message: string;
  /** It may have cost a protection, so nothing new may be pruned. */
  readonly isGrave: boolean;
}

/** A built-in's options are part of the config's own schema, where any wrong value is grave. */
export function optionMistakes(
  { name, optionProblems }: LoadedStrategy,
  isBuiltIn: boolean,
  loaded: LoadedConfig,
): Mistake[] {
  return optionProblems.flatMap(({ path, message }) => {
    const key = ["strategies", name, ...path];
    if (loaded.errors.some((error) => error.includes(` ${keyName(key)}: `))) return [];
    const isGrave =
      isBuiltIn || (message.includes("unknown key") && meantCommonKey(path[0] ?? "") !== undefined);
    const origin = [key, key.slice(0, 2)]
      .map((each) => loaded.originOf(each))
      .find((each) => each !== "default");
    const consequence = isGrave ? "" : `The strategy ${quote(name)} is off until this is mended: `;
    return [{ message: `${consequence}${origin ?? "dcp.jsonc"}: ${message}`, isGrave }];
  });
}

/** Sections that name no strategy. One that belongs to an absentee needs no message of its own. */
export function straySections(
  names: readonly string[],
  absentees: readonly Absentee[],
  loaded: LoadedConfig,
): Mistake[] {
  return Object.entries(loaded.config.strategies).flatMap(([name, { enabled, protectedTools }]) => {
    if (names.includes(name)) return [];
    const nearest = nearestName(name, names);
    const isMisspelt = nearest !== undefined && distance(letters(name), letters(nearest)) <= NEAR;
    const isGrave = protectedTools.length > 0 || enabled === false;
    const isExplained = absentees.some(
      ({ specifier }) => !isGrave || letters(specifier).includes(letters(name)),
    );
    if (isExplained && !isMisspelt) return [];

    const key = ["strategies", name];
    const advice = isMisspelt
      ? `did you mean ${quote(nearest)}?`
      : `install it, or remove this section. There are: ${names.join(", ")}`;
    return [{ message: `${loaded.originOf(key)}: ${keyName(key)}: no such strategy; ${advice}`, isGrave }];
  });
}

/** Makes `testOutput` and `test-output` the same. */
function letters(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}
