import { load } from "./load.js";

export const { BUILT_IN_STRATEGIES, ConfigSource, createKernel } = await load("host-opencode/embedding");
