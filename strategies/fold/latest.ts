import { memoize } from "../support/memoize.ts";

/** Computes again only when an input is another one than the last time for this owner. */
export function latest<Owner extends object, Value>(): (
  owner: Owner,
  inputs: readonly unknown[],
  compute: () => Value,
) => Value {
  const slotOf = memoize<Owner, { inputs?: readonly unknown[]; value?: Value }>(() => ({}));
  return (owner, inputs, compute) => {
    const slot = slotOf(owner);
    const isSame =
      slot.inputs?.length === inputs.length && slot.inputs.every((input, at) => input === inputs[at]);
    if (!isSame) Object.assign(slot, { value: compute(), inputs });
    return slot.value as Value;
  };
}
