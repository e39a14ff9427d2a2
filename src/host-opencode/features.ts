import type { Features, FeaturesContext } from "./port.ts";
import { SYSTEM_TEXT } from "./tools/prompt.ts";
import { describeCopiedMarker } from "./tools/replies.ts";
import { createTools } from "./tools/tools.ts";

/** All that the model and the user see of the plugin, the same on both OpenCode lines. */
export function createFeatures(context: FeaturesContext): Features {
  const { host, kernel } = context;
  return {
    tools: createTools(context),
    systemText: SYSTEM_TEXT,
    async guardEdit(edit) {
      const copied = await kernel().guard.findCopied(edit.sessionId, edit);
      return copied && describeCopiedMarker(copied);
    },
    notify(notice) {
      if (notice.kind === "problem") host.toast(notice.message, "warning");
    },
  };
}
