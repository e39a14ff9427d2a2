import * as fc from "fast-check";
import { expect, test } from "vitest";
import { HOSTS } from "./hosts.ts";
import { story } from "./stories/actions.ts";
import { Simulation, type Coverage } from "./stories/simulation.ts";

// For a longer search, and to shrink what it finds: STORIES=2000 SEED=7 SHRINK=1 npx vitest run promises
const numRuns = Number(process.env.STORIES ?? 40);
const seed = Number(process.env.SEED ?? 1);

test.each(HOSTS)("every request to $name keeps the promises", { timeout: numRuns * 5000 }, async (host) => {
  const coverage: Coverage = {
    requests: 0,
    pointers: 0,
    removals: 0,
    droppedThoughts: 0,
    recalls: 0,
    folded: 0,
  };
  const keepsPromises = fc.property(story, (told) => new Simulation(told, host, coverage).play());
  await fc.assert(keepsPromises, { numRuns, seed, endOnFailure: !process.env.SHRINK });
  for (const [what, count] of Object.entries(coverage)) expect(count, what).toBeGreaterThan(numRuns);
});
