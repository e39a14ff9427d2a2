import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

const OPENCODE = "^@?opencode";
const inside = (folder) => `(^|/)${folder}/`;
const pastEntry = (folder, entries = "index") => `(^|/)${folder}/(?!(${entries})\\.ts$)`;

/** For each layer, the imports that it may not make. */
const FORBIDDEN = {
  kernel: [OPENCODE, inside("host-opencode"), inside("strategies"), inside("cli"), inside("testing")],
  strategies: [OPENCODE, pastEntry("kernel", "strategy-api"), inside("host-opencode"), inside("cli")],
  "host-opencode": [pastEntry("kernel"), pastEntry("strategies"), inside("cli")],
  cli: [OPENCODE, pastEntry("kernel"), pastEntry("strategies"), pastEntry("host-opencode")],
  testing: [OPENCODE, inside("host-opencode"), inside("strategies"), inside("cli")],
};

const layers = Object.entries(FORBIDDEN).map(([layer, patterns]) => ({
  files: [`src/${layer}/**`],
  rules: {
    // A selector, unlike no-restricted-imports, also sees import().
    "no-restricted-syntax": [
      "error",
      ...patterns.map((pattern) => ({
        selector: `[source.value=/${pattern.replaceAll("/", "\\u002F")}/]`,
        message: `The ${layer} layer may not import this. See docs/architecture.md.`,
      })),
    ],
  },
}));

export default defineConfig(
  { ignores: ["**/dist/", "test/**/fixtures/"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["src/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/consistent-type-imports": "error",
    },
  },
  { files: ["test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  layers,
);
