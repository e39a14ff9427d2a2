import { importSource } from "./load.js";

export default (await importSource("cli/replay/thread")).default;
