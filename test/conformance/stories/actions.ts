/** Everything that a user, a model or a host may do to a session, in any order. */
import * as fc from "fast-check";
import { MODELS } from "../driver.ts";

export const PROTECTED_FILE = "prod.env";

const unicode = fc.string({ unit: "binary", minLength: 1, maxLength: 12 });
const model = fc.constantFrom(...Object.keys(MODELS));
const pick = fc.nat(40);
/** Few files, versions and commands, so that repeats and overlaps are common. */
const version = fc.nat(2);
const file = fc.constantFrom("a.ts", "a.ts", "b.ts", PROTECTED_FILE);

const call = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      tool: fc.constant("read" as const),
      file,
      version,
      first: fc.constantFrom(1, 1, 30),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      tool: fc.constant("shell" as const),
      command: fc.constantFrom("npm test", "make"),
      version,
      exit: fc.constantFrom(0, 0, 1),
      noise: fc.oneof(fc.constantFrom("", "\x1b[31m", "10% done\r50% done\r"), unicode),
      isInterrupted: fc.constantFrom(false, false, false, true),
    }),
  },
  fc.record({ tool: fc.constant("edit" as const), file, version, fails: fc.boolean() }),
  fc.record({ tool: fc.constant("write" as const), file, version }),
  fc.record({ tool: fc.constant("image" as const), version }),
  fc.record({ tool: fc.constant("task" as const), version }),
  {
    weight: 2,
    arbitrary: fc.record({
      tool: fc.constantFrom("discard" as const, "extract" as const, "recall" as const),
      pick,
    }),
  },
);

const kind = <Kind extends string>(name: Kind) => fc.constant(name);

const action = fc.oneof(
  {
    weight: 14,
    arbitrary: fc.record({
      kind: kind("step"),
      calls: fc.array(call, { minLength: 1, maxLength: 3 }),
      thinks: fc.boolean(),
      overlaps: fc.boolean(),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: kind("prompt"),
      words: unicode,
      model: fc.option(model, { freq: 2 }),
      afterAbort: fc.boolean(),
    }),
  },
  { weight: 3, arbitrary: fc.record({ kind: kind("pause"), minutes: fc.constantFrom(2, 10, 1000) }) },
  {
    weight: 3,
    arbitrary: fc.record({
      kind: kind("command"),
      name: fc.constantFrom("sweep", "restore", "pin", "manual", "list", "context", "stats"),
      pick,
    }),
  },
  fc.record({ kind: kind("compact"), tail: fc.nat(4) }),
  fc.record({ kind: kind("undo"), pick }),
  { weight: 2, arbitrary: fc.record({ kind: kind("revisit"), pick }) },
  fc.record({ kind: kind("fork"), pick }),
  fc.record({ kind: kind("switch"), pick }),
  fc.record({ kind: kind("restart") }),
);

export const story = fc.record({
  model,
  supersedeWrites: fc.boolean(),
  folds: fc.boolean(),
  actions: fc.array(action, { minLength: 25, maxLength: 60 }),
});

type ValueOf<Arbitrary> = Arbitrary extends fc.Arbitrary<infer Value> ? Value : never;
export type Story = ValueOf<typeof story>;
export type Action = ValueOf<typeof action>;
export type CallAction = ValueOf<typeof call>;
