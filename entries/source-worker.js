import { importSource } from "./load.js";

export default (await importSource("kernel/worker/main")).default;
