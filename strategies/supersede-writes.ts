import type { Proposal, Strategy, ToolCall } from "../kernel/strategy-api.ts";

export default {
  apiVersion: 1,
  name: "supersedeWrites",
  description: "Leaves out the content of a write once a later, complete read shows the file.",
  enabledByDefault: false,
  runsAt: ["firstSend", "review"],
  optionsSchema: { type: "object", properties: {}, additionalProperties: false },
  propose({ calls }) {
    const proposals: Proposal[] = [];
    const laterReads = new Map<string, ToolCall>();
    for (const call of calls.toReversed()) {
      const [path = ""] = call.facts.changes;
      const read = laterReads.get(path);
      if (read && holdsContent(call)) proposals.push(...supersedeWrite(call, read));
      for (const path of filesShownWhole(call)) laterReads.set(path, call);
    }
    return proposals;
  },
} satisfies Strategy;

function holdsContent({ facts, shown }: ToolCall): boolean {
  const isWrite = facts.kind === "write" && !facts.failed;
  return isWrite && facts.textArguments.length > 0 && shown.omittedArguments.length === 0;
}

function filesShownWhole({ facts, shown }: ToolCall): string[] {
  if (facts.failed || shown.hidden.length > 0) return [];
  return facts.reads.filter(({ whole }) => whole).map(({ path }) => path);
}

function supersedeWrite(write: ToolCall, read: ToolCall): Proposal[] {
  const omission: Proposal = {
    action: "omitArguments",
    call: write.id,
    names: write.facts.textArguments,
    reason: "a later read shows the file",
    supersededBy: read.id,
    overdue: read.age,
  };
  // The read must show the file itself, and not point back at the content that is about to go.
  return read.fresh ? [omission, { action: "keep", call: read.id, reason: "replaces a write" }] : [omission];
}
