import { expect, test } from "vitest";
import { readRequest } from "../../host-opencode/v2/messages.ts";
import { request2 } from "../host-opencode/builders.ts";
import { fakeOpenCode1, useHome } from "../host-opencode/fake-hosts.ts";

test("a notice that the next prompt overtakes waits for that turn's end, and does not prolong it", async () => {
  const { hooks, client } = await fakeOpenCode1(useHome());
  const session = { sessionID: "ses" };
  const status = (type: string) =>
    hooks.event({ event: { type: "session.status", properties: { ...session, status: { type } } } });
  const stored: string[] = [];
  let prompting: Promise<void> | undefined;
  client.session.prompt.mockImplementation(async (...[{ body }]: any[]) => {
    prompting ??= hooks["chat.message"](session, { parts: [{ type: "text", text: "Next" }] });
    await hooks["chat.message"](session, body);
    stored.push(body.parts[0].text);
    return { data: {} };
  });

  await status("busy");
  await hooks["command.execute.before"](
    { ...session, command: "dcp", arguments: "nonsense" },
    { parts: [] },
  ).catch(() => {});
  await status("idle");
  await prompting;
  await status("busy");
  expect(stored).toEqual([]);

  await status("idle");
  expect(stored).toEqual([expect.stringContaining("There is no /dcp nonsense.")]);
});

test("instructions that OpenCode 2 loads in mid-turn start no new turn, and are sent as they are", async () => {
  const messages = [
    request2.user("u1"),
    ...request2.step("a2", [["read", { path: "api/a.ts" }, { type: "text", value: "text" }]]),
    request2.user("s3", "Instructions from: /repo/api/AGENTS.md\nUse tabs."),
  ];
  const request = { messages };
  const read = await readRequest(request, () => ({ time: 0 }));
  await read.apply({ rewrites: new Map(), withoutReasoning: new Set() });

  expect(read.messages.map(({ id }) => id)).toEqual(["u1", "a2"]);
  expect(request.messages).toEqual(messages);
});
