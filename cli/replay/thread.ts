/** The entry of a thread that replays sessions. */
import { Piscina } from "piscina";
import type { Recording } from "../../host-shared/index.ts";
import type { ReplayOptions } from "./command.ts";
import { Replayer, type Replay } from "./replayer.ts";

const replayer = Replayer.open(Piscina.workerData as ReplayOptions);

export default async function replay(recording: Recording): Promise<Replay> {
  return (await replayer).replay(recording);
}
