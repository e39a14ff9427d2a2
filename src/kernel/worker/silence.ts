/** A worker's output lands on the host's terminal, where it would garble the interface. */
export function silenceOutput(): void {
  const methods = console as unknown as Record<string, unknown>;
  for (const name of Object.getOwnPropertyNames(console)) {
    if (name !== "Console" && typeof methods[name] === "function") methods[name] = (): void => undefined;
  }
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = (...args: unknown[]): boolean => {
      const done = args.at(-1);
      if (typeof done === "function") queueMicrotask(done as () => void);
      return true;
    };
  }
}
