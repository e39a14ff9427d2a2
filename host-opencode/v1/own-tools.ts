import type { Runtime } from "../../host-shared/runtime.ts";
import type { HostConfig } from "./api.ts";

/** OpenCode 1 shows plugins every definition of a tool, and then keeps the last of each name without a word. */
export class OwnTools {
  readonly #seenAsOurs = new Set<string>();
  readonly #seenAsOthers = new Set<string>();
  #primaryTools: string[] = [];

  constructor(private readonly runtime: Runtime) {}

  /** Those that no other plugin defines. */
  get names(): string[] {
    return this.runtime.tools.map(({ name }) => name).filter((name) => !this.#clashes(name));
  }

  keepFromSubAgents(config: HostConfig): void {
    this.#primaryTools = [...(config.experimental?.primary_tools ?? []), ...this.names];
    config.experimental = { ...config.experimental, primary_tools: this.#primaryTools };
  }

  /** Both kinds must be seen, since a plugin may also just reword our description. */
  learnDefinition(name: string, description: string): void {
    const ours = this.runtime.tools.find((tool) => tool.name === name);
    if (!ours || this.#clashes(name)) return;
    (description.includes(ours.description) ? this.#seenAsOurs : this.#seenAsOthers).add(name);
    if (!this.#clashes(name)) return;
    this.runtime.reportNameClash(name);
    const at = this.#primaryTools.lastIndexOf(name);
    if (at >= 0) this.#primaryTools.splice(at, 1);
  }

  #clashes(name: string): boolean {
    return this.#seenAsOurs.has(name) && this.#seenAsOthers.has(name);
  }
}
