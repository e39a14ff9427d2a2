export { printable } from "../kernel/index.ts";
