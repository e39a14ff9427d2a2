export type * from "../src/kernel/strategy-api.js";
