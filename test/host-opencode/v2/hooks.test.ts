import { expect, test } from "vitest";
import { openChat } from "../../conformance/chat.ts";
import { v2 } from "../builders.ts";
import { openCode2, start } from "./driver.ts";

test("messages of an unknown format fail no request, and are reported once", async () => {
  const { app, id: sessionID } = await openChat(openCode2);
  const request = { sessionID, model: v2.model, system: [], tools: {}, messages: [{ role: "user" }] };
  for (let requests = 0; requests < 2; requests++) await (app.driver as any).hooks.context(request);
  expect(app.toasts).toEqual([expect.stringContaining("could not prune a request")]);
});

test("nothing is registered when the plugin is switched off", async () => {
  const { app } = await openChat(openCode2, { config: { enabled: false } });
  expect((app.driver as any).hooks).toEqual({});
});

test("a later OpenCode is reported", async () => {
  const { app } = await openChat({ ...openCode2, start: (world) => start(world, "3.0.1") });
  expect(app.toasts).toEqual([expect.stringContaining("not 3.0.1")]);
});
