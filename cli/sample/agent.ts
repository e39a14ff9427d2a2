import type { Project } from "./project.ts";
import type { Random } from "./random.ts";
import { lineOf, type Tools, type ToolUse } from "./tools.ts";

export interface Utterance {
  readonly role: "user" | "assistant";
  readonly text: string;
  readonly thought?: string;
  readonly uses: readonly ToolUse[];
}

/** One user turn, as a coding agent works through it: search, read, edit, test, mend, commit. */
export function* workOnTask(project: Project, tools: Tools, random: Random): Generator<Utterance> {
  const step = (text: string, ...uses: ToolUse[]): Utterance => ({
    role: "assistant",
    text,
    thought: project.thought(),
    uses,
  });
  const isFollowUp = project.files.length > 0 && random.chance(35);
  const file = isFollowUp ? random.pick(project.files.slice(-6)) : project.addFile();
  const name = random.pick(file.names);
  const neighbours = Array.from({ length: random.between(1, 3) }, () => project.addFile());

  const complaint = random.pick(["rounds too early", "skips the limit check", "emits its event twice"]);
  yield { role: "user", text: `${name} ${complaint}. Fix it, test it and commit.`, uses: [] };
  yield step(`I'll find ${name} first.`, tools.grep(name));
  yield step("", tools.read(file));
  yield step("Now the code around it.", ...neighbours.map((each) => tools.read(each)));
  if (random.chance(60)) yield step("", tools.grep(`context.rates.${file.path.split("/")[1]}`));
  yield step(`The cause is at the top of ${name}.`, tools.edit(file, name));
  if (!isFollowUp) yield step("This file has no tests yet.", tools.writeTests(file));

  while (random.chance(55)) {
    const failing = random.pick(file.names);
    yield step("", tools.test(file, failing));
    const around = random.chance(70) ? [Math.max(1, lineOf(file, failing) - 10), 50] : [];
    yield step(`${failing} relied on the old behaviour.`, tools.read(file, ...around));
    yield step("", tools.edit(file, failing));
  }
  for (const neighbour of neighbours.filter(() => random.chance(50))) {
    yield step(`${neighbour.path} has the same fault.`, tools.edit(neighbour, random.pick(neighbour.names)));
    yield step("", tools.test(neighbour));
  }
  yield step("", tools.test(file), tools.diff());
  yield step("", tools.commit(`Fix ${name}`));
  yield step(`${name} in ${file.path} no longer ${complaint}. The tests pass, and the change is committed.`);
}
