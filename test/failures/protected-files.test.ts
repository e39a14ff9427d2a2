/** A protected file survives however the agent comes to read it. */
import { expect, test } from "vitest";
import { describe } from "../../host-shared/index.ts";
import type { Call } from "../../kernel/index.ts";
import { call, isRemoved, PROJECT, run, startChat, text } from "../kernel/chat.ts";

const protectedFilePatterns = ["*.env", ".env.*", "**/config/*.json", "src/auth/**", "~/notes/*", "Makefile"];

async function survives(made: Call, config: object = { protectedFilePatterns }) {
  const chat = await startChat({ config: { ...config } });
  await chat.step({ ...made, result: text("output"), input: { ...made.input, remove: true } });
  return !isRemoved((await chat.resume()).results[0]);
}

test.each([
  ["cat .env*", true],
  ["head -20 config/*", true],
  ["cat src/*/login.ts", true],
  ["cat src/**/*.ts", true],
  ["cat src/{auth,cart}/index.ts", true],
  ['echo "key: $(cat .env)"', true],
  ["bash -c 'cat .env' | head", true],
  ['cat "$PWD/src/auth/login.ts"', true],
  ["cat ${HOME}/notes/plan.md", true],
  ["rtk read Makefile", true],
  ["sudo -u ci bat --paging=never Makefile", true],
  ["docker exec web sh -c 'cd config && cat app.json'", true],
  ["git show HEAD:Makefile", true],
  ["git -C src diff auth/login.ts", true],
  ["node show.js --file=prod.env", true],
  ["python3 - <<EOF\nprint(open('config/app.json').read())\nEOF", true],
  ["bash <<EOF\ncat Makefile\nEOF", true],
  ["grep KEY .env*", true],
  ["rg KEY -g '*.env'", true],
  ["f=Makefile; rtk read $f", true],
  ["for f in config/*; do rtk read $f; done", true],
  ['cat "$(./find-it)"', true],
  ["ls | xargs cat", true],
  ["cd src; cd ../lib; cd -; cat auth/login.ts", true],
  ["pushd src; pushd ../lib; popd; cat auth/login.ts", true],
  ["cd - && cat login.ts", true],
  ["popd; cat login.ts", true],
  ['cd "$AUTH" && cat login.ts', true],
  ["if true; then cd lib; fi; cat src/auth/login.ts", true],
  ["Get-Content .\\config\\app.json", true],
  ["Set-Location src\\auth; gc login.ts", true],
  ["Get-Content $env:USERPROFILE\\notes\\plan.md", true],
  ["(Get-Content -Path 'Makefile') -join ' '", true],
  ["foreach ($f in @('prod.env')) { gc $f }", true],
  ['powershell -Command "Get-Content src/auth/login.ts"', true],
  ["cmd /c type config\\app.json", true],
  ["cd src; cd -; cat auth/login.ts", false],
  ["rtk read LICENSE", false],
  ["git commit -m 'Tidy the Makefile'", false],
  ["grep Makefile README.md", false],
  ["npm test -- --grep 'a * b' $FLAGS", false],
  ["cat lib/*.ts", false],
  ["cat config/*.yaml", false],
  ["cat src/a?.ts", false],
  ["ls src/*", false],
])("%s is protected: %s", async (command, expected) => {
  expect(await survives(run(command, {}, ""))).toBe(expected);
});

test.each([
  [{ file_path: "src/auth/login.ts" }, true],
  [{ paths: ["a.ts", "prod.env"] }, true],
  [{ command: "cat", args: ["Makefile"] }, true],
  [{ query: "prod.env", paths: [7, null] }, false],
])("an MCP tool's call with %j is protected: %s", async (input, expected) => {
  expect(await survives(call("files_read", input, ""))).toBe(expected);
});

test("an endless command line is read only so far, and then counts as reading any file", async () => {
  const endless = run(`${"cat a.ts; ".repeat(50_000)}cat .env`, {}, "");

  expect(describe(endless, PROJECT).reads.length).toBeLessThan(1000);
  expect(await survives(endless)).toBe(true);
  expect(await survives(endless, {})).toBe(false);
});

test("a long script or here-document does not hide what follows it", () => {
  const script = "print(1)\n".repeat(50_000);
  const { reads } = describe(
    run(`python -c '${script}'\npython <<EOF\n${script}EOF\ncat .env`, {}, ""),
    PROJECT,
  );

  expect(reads.map(({ path }) => path)).toEqual([`${PROJECT}/.env`]);
});
