import { describe as group, expect, test } from "vitest";
import { clip, resultTable, table } from "../../host-shared/text/layout.ts";
import { describeSkips } from "../../host-shared/text/wording.ts";
import { shell } from "./calls.ts";

test("a table aligns on Chinese text, emoji and combining accents", () => {
  const rows = [
    ["读取文件", "1"],
    ["👩‍👩‍👧 e\u0301", "十二"],
    ["read", "345"],
  ];
  expect(table(rows, "lr")).toEqual(["读取文件     1", "👩‍👩‍👧 e\u0301      十二", "read       345"]);
});

test("a cut counts columns", () => {
  expect(clip("读取文件", 8)).toBe("读取文件");
  expect(clip("读取文件", 6)).toBe("读取…");
  expect(
    resultTable([{ handle: 1, tokens: 5, label: "read 文档/设计/架构/说明.md", reason: "旧" }], 30),
  ).toEqual(["#1  5  read …/架构/说明.md  旧"]);
});

group.each(["😀", "👩‍👩‍👧", "🇯🇵", "👍🏽", "1️⃣", "e\u0301", "𠮷"])("%s stays whole", (character) => {
  const long = character.repeat(400);
  const expectWhole = (text: string) => {
    expect(text).toContain("…");
    expect(text.replaceAll(character, "")).toMatch(/^[ -~…]*$/);
  };

  test("at any width", () => {
    const label = character.repeat(40);
    for (let width = 20; width < 27; width++) {
      expectWhole(clip(label, width));
      expectWhole(resultTable([{ handle: 1, tokens: 5, label }], width)[0]);
    }
  });

  test("in a label and in a quoted id", () => {
    for (let shift = 0; shift < 4; shift++) {
      const start = "x".repeat(shift);
      expectWhole(shell(start + long).label);
      expectWhole(shell(`${start}${" ".repeat(300)}${long}`).label);
      expectWhole(describeSkips([{ id: start + long, reason: "no such result" }])[0]);
    }
  });
});
