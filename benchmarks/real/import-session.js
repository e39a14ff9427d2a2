/** Puts a long history into a real OpenCode, through its own import command. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toStored as toStored1 } from "../hosts/opencode-1.js";
import { toStored as toStored2 } from "../hosts/opencode-2.js";

/** Gives the session, in a new project. Its history is `messages`, which are neutral. */
export async function importSession(host, messages) {
  const template = await host.session();
  const { info } = JSON.parse(await template.export());
  const id = `${info.id}x`;
  // OpenCode orders by id, and the messages that it adds later must come last.
  const stored = messages.map((message, index) =>
    (host.line === 1 ? toStored1 : toStored2)(
      { ...message, id: `msg_${String(index).padStart(12, "0")}` },
      id,
    ),
  );
  const file = join(host.home, "session.json");
  writeFileSync(file, JSON.stringify({ info: { ...info, id }, messages: stored }));
  const command = host.line === 1 ? ["import"] : ["session", "import", "--standalone"];
  await host.run([...command, file], template.directory);
  return template.sibling(id);
}
