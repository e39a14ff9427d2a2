// Written by `npm run entries`. Change the sources instead.
import { load } from "./load.js";

export const { BUILT_IN_STRATEGIES, ConfigSource, createKernel } = await load("host-opencode/embedding");
