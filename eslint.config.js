import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

/** Only its adapter may import a host's packages. */
const HOST_PACKAGES = { "host-opencode": "^@?opencode", "host-pi": "^@earendil-works/" };
/** The package's exports lead into every layer. */
const OWN_EXPORTS = "^dcp-kernel|(^|/)entries/";

/** For each layer, the other layers that it may import, and the files of each. */
const ALLOWED = {
  kernel: {},
  strategies: { kernel: "strategy-api" },
  "host-shared": { kernel: "index", strategies: "index" },
  "host-opencode": { kernel: "index", strategies: "index", "host-shared": ".+" },
  "host-pi": { kernel: "index", strategies: "index", "host-shared": ".+" },
  // A replay counts and scans on its own thread, which no host may do.
  cli: {
    kernel: "(index|workers/same-thread)",
    strategies: "index",
    "host-shared": "index",
    "host-opencode": "index",
    "host-pi": "index",
  },
};
const SOURCES = Object.keys(ALLOWED).map((layer) => `${layer}/**/*.ts`);

function forbiddenFor(layer) {
  const others = Object.keys(ALLOWED).filter((other) => other !== layer);
  return [
    OWN_EXPORTS,
    ...others.flatMap((other) => HOST_PACKAGES[other] ?? []),
    ...others.map((other) => {
      const file = ALLOWED[layer][other];
      return `(^|/)${other}/${file ? `(?!${file}\\.ts$)` : ""}`;
    }),
  ];
}

const layers = Object.keys(ALLOWED).map((layer) => {
  const pattern = `/${forbiddenFor(layer).join("|").replaceAll("/", "\\u002F")}/`;
  return {
    files: [`${layer}/**`],
    // The tester's entry joins it to the hosts' facts, and no plugin loads it.
    ignores: ["cli/create-strategy/template/**", "host-shared/testing.ts"],
    rules: {
      // A selector, unlike no-restricted-imports, also sees import().
      "no-restricted-syntax": [
        "error",
        {
          selector: `[source.value=${pattern}], [source.quasis.0.value.cooked=${pattern}]`,
          message: `The ${layer} layer may not import this. See docs/architecture.md.`,
        },
      ],
    },
  };
});

export default defineConfig(
  { ignores: ["**/dist/", "test/**/fixtures/"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: SOURCES,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/consistent-type-imports": "error",
    },
  },
  { files: ["test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  layers,
  {
    files: SOURCES,
    ignores: ["kernel/container.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        { name: "tsyringe", message: "Only container.ts wires the kernel." },
      ],
    },
  },
);
