/** Computes once per object. Calls never change, so a strategy that uses this is still pure. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => known.get(key) ?? known.getOrInsertComputed(key, compute);
}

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
