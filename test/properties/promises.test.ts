import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { Pool } from "../../kernel/workers/pool.ts";
import { useHome } from "../host/fake-hosts.ts";
import { story } from "./actions.ts";
import { openCode1 } from "./opencode-1.ts";
import { openCode2 } from "./opencode-2.ts";
import { Simulation, type Coverage } from "./simulation.ts";

// For a longer search, and to shrink what it finds: STORIES=2000 SEED=7 SHRINK=1 npx vitest run test/properties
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
