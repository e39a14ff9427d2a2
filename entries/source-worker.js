import { importSource } from "./load.js";

export default (await importSource("kernel/workers/thread/main")).default;
