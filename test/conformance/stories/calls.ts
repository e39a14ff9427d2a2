/** The calls of a story, in a host's own names and formats. */
import type { Call } from "../../../kernel/index.ts";
import { call } from "../../kernel/chat.ts";
import type { Host } from "../driver.ts";
import type { CallAction } from "./actions.ts";

/** Versions of one text differ in a few lines. */
function linesOf(name: string, version: number, first = 1, last = 80) {
  return Array.from({ length: last - first + 1 }, (_, index) => {
    const number = first + index;
    return `export const ${name.replace(/\W/g, "_")}_${number} = compute(${number % 25 === 0 ? version : 0}, "${name}");`;
  });
}

export function toCall(action: Exclude<CallAction, { pick: number }>, host: Host): Call {
  const { pathArgument } = host;
  const textOf = (name: string) => linesOf(name, action.version).join("\n");
  switch (action.tool) {
    case "read": {
      const { file, version, first } = action;
      return host.read(file, linesOf(file, version, first).join("\n"), first);
    }
    case "shell": {
      const { command, noise, exit, isInterrupted } = action;
      const output = `${noise}started\n${textOf(command)}\n${exit ? "Error: it broke" : "ok"}\n`;
      return call(host.shell, { command }, output, isInterrupted ? { status: "error" } : { exitCode: exit });
    }
    case "edit": {
      const input = {
        [pathArgument]: action.file,
        oldString: textOf(action.file).slice(0, 600),
        newString: "x",
      };
      return action.fails
        ? call("edit", input, "oldString not found", { status: "error" })
        : call("edit", input, "Edit applied.");
    }
    case "write":
      return call("write", { [pathArgument]: action.file, content: textOf(action.file) }, "Wrote file.");
    case "image":
      return call("read", { [pathArgument]: "shot.png" }, "Image read successfully", {
        attachments: [`data:image/png;base64,${action.version}`],
      });
    case "task":
      return call(host.task, { prompt: "Look around" }, textOf("report"));
  }
}
