import type { Export } from "../../host-opencode/index.ts";
import { workOnTask, type Utterance } from "./agent.ts";
import { Project } from "./project.ts";
import { Random } from "./random.ts";
import { DIRECTORY, Tools, type ToolUse } from "./tools.ts";

export interface SampleOptions {
  readonly seed?: number;
  /** The session ends with the step that reaches this many tool calls. */
  readonly calls?: number;
  /** On average. It sets the size of the results. */
  readonly functionsPerFile?: number;
}

const START = Date.UTC(2026, 0, 5, 9);
const MODEL = { providerID: "anthropic", modelID: "claude-sonnet-4-5" };

/** A made-up coding session, in the form that `opencode export` prints. No model or person took part. */
export function sampleSession({ seed = 1, calls = 90, functionsPerFile = 9 }: SampleOptions = {}): Export {
  const random = new Random(seed);
  const project = new Project(random, functionsPerFile);
  const tools = new Tools(project, random);
  const id = `ses_sample${seed}`;
  const messages: object[] = [];
  let time = START;
  let callsLeft = calls;
  while (callsLeft > 0) {
    for (const utterance of workOnTask(project, tools, random)) {
      time += 1000 * pauseBefore(utterance, random);
      messages.push(toMessage(utterance, `msg_${seed}_${messages.length}`, id, time));
      if (callsLeft <= 0) break;
      callsLeft -= utterance.uses.length;
    }
  }
  return {
    info: { id, title: "Synthetic sample: fixing a made-up web shop", directory: DIRECTORY },
    messages,
  };
}

/** In seconds. Now and then the user stays away for longer than a cache lives. */
function pauseBefore({ role }: Utterance, random: Random): number {
  if (role === "assistant") return random.between(3, 25);
  return random.chance(25) ? random.between(400, 1500) : random.between(20, 180);
}

function toMessage(
  { role, text, thought, uses }: Utterance,
  id: string,
  sessionID: string,
  created: number,
): object {
  const toPart = ({ tool, input, output, exit }: ToolUse, position: number): object => ({
    type: "tool",
    callID: `call_${id}_${position}`,
    tool,
    state: { status: "completed", input, output, metadata: { exit } },
  });
  return {
    info: { id, sessionID, role, time: { created }, ...(role === "user" ? { model: MODEL } : MODEL) },
    parts: [
      ...(thought ? [{ type: "reasoning", text: thought }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...uses.map(toPart),
    ],
  };
}
