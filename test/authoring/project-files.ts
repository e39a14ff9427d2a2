import type { Files } from "../e2e/support/files.ts";

/** The source of a strategy object. `rest` is laid over it. */
export const strategy = (name: string, rest = "") =>
  `{ apiVersion: 1, name: "${name}", description: "A test.", optionsSchema: { type: "object" }, propose: () => [], ${rest} }`;

export const esm = (name: string, rest = "") => `export default ${strategy(name, rest)};`;

export const inFolder = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
