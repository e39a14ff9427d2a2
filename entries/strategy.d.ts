export type * from "../kernel/strategy-api.js";
