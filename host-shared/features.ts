import { createCommand } from "./commands/dcp.ts";
import { Notifications } from "./notifications/notifications.ts";
import type { Features, FeaturesContext } from "./port.ts";
import { SYSTEM_TEXT } from "./tools/prompt.ts";
import { describeCopiedMarker } from "./tools/replies.ts";
import { createTools } from "./tools/tools.ts";
import { isWatch } from "./panel/messages.ts";
import { PanelFeed } from "./panel/panel-feed.ts";

/** All that the model and the user see of the plugin, the same on both OpenCode lines. */
export function createFeatures(context: FeaturesContext): Features {
  const { settings, kernel } = context;
  const notifications = new Notifications(context);
  const panel = new PanelFeed(context);
  const refreshPanel = (sessionId: string): void => void panel.refresh(sessionId);

  return {
    tools: createTools(context),
    systemText: SYSTEM_TEXT,
    command: settings.commands.enabled ? createCommand(context, refreshPanel) : undefined,

    async guardEdit(change) {
      const copied = await kernel().guard.findCopied(change.sessionId, change);
      return copied && describeCopiedMarker(copied);
    },

    notify: (notice) => void notifications.receive(notice),

    onRequest({ sessionId }, { gauge }) {
      if (gauge) panel.show(sessionId, gauge);
    },

    onIdle(sessionId) {
      refreshPanel(sessionId);
      return notifications.endTurn(sessionId);
    },

    async onTerminalMessage(message) {
      if (isWatch(message)) await panel.watch(message.sessionId);
    },
  };
}
