import { openCode1 } from "../host-opencode/v1/driver.ts";
import { openCode2 } from "../host-opencode/v2/driver.ts";
import { pi } from "../host-pi/driver.ts";

/** Every test of this folder runs on each of these. */
export const HOSTS = [openCode1, openCode2, pi];
