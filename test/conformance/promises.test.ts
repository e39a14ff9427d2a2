import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { Pool } from "../../kernel/workers/pool.ts";
import { useHome } from "../host-opencode/fake-hosts.ts";
import { story } from "./stories/actions.ts";
import { openCode1 } from "../host-opencode/v1/driver.ts";
import { openCode2 } from "../host-opencode/v2/driver.ts";
import { Simulation, type Coverage } from "./stories/simulation.ts";

// For a longer search, and to shrink what it finds: STORIES=2000 SEED=7 SHRINK=1 npx vitest run promises
const numRuns = Number(process.env.STORIES ?? 40);
const seed = Number(process.env.SEED ?? 1);

// A restart need not start new workers to lose all that the old ones knew of a session.
const pool = Pool.acquire();
afterAll(() => pool.release());

test.each([
  ["OpenCode 1", openCode1],
  ["OpenCode 2", openCode2],
])("every request to %s keeps the promises", { timeout: numRuns * 5000 }, async (_, driver) => {
  const home = useHome();
  const coverage: Coverage = { requests: 0, pointers: 0, removals: 0, droppedThoughts: 0, recalls: 0 };
  const keepsPromises = fc.asyncProperty(story, (told) =>
    new Simulation(told, driver, home, coverage).play(),
  );
  await fc.assert(keepsPromises, { numRuns, seed, endOnFailure: !process.env.SHRINK });
  for (const [what, count] of Object.entries(coverage)) expect(count, what).toBeGreaterThan(numRuns);
});
