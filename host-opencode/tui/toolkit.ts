/** The parts of Solid and OpenTUI that the panel uses. OpenCode supplies both; we depend on neither. */

export type Element = object;

export interface Toolkit {
  readonly createSignal: <Value>(initial: Value) => [() => Value, (value: Value) => void];
  readonly createEffect: (effect: () => void) => void;
  readonly createElement: (tag: string) => Element;
  /** A function as `content` is followed as it changes. */
  readonly insert: (parent: Element, content: unknown) => void;
  readonly setProp: (element: Element, name: string, value: unknown) => void;
}

/** Gives nothing where OpenCode does not lend its copies, as to a plugin installed from a tarball. */
export async function loadToolkit(): Promise<Toolkit | undefined> {
  try {
    // @ts-expect-error -- not installed here
    const solid = (await import("solid-js")) as Toolkit;
    // @ts-expect-error -- not installed here
    const openTui = (await import("@opentui/solid")) as Toolkit;
    return { ...solid, ...openTui };
  } catch {
    return undefined;
  }
}
