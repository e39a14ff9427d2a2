import { load } from "./load.js";

export const { ConfigSource, createKernel } = await load("kernel/index");
export const { BUILT_IN_STRATEGIES } = await load("strategies/index");
