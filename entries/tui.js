import { load } from "./load.js";

export default (await load("host-opencode/tui/plugin")).default;
