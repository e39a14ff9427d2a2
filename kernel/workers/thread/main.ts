/** A worker's entry. */
import type { Task } from "../protocol.ts";
import { silenceOutput } from "./silence.ts";
import { handle } from "./tasks.ts";

silenceOutput();

/** Hundreds of proposals cross a thread faster as JSON than as objects. */
export default async function answer(task: Task): Promise<string> {
  return JSON.stringify(await handle(task));
}
