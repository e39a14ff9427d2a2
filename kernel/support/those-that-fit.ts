/** The best come first. One that is too large for what is left is passed over. */
export function thoseThatFit<Item>(
  items: readonly Item[],
  room: number,
  sizeOf: (item: Item) => number,
): Item[] {
  return items.filter((item) => {
    const size = sizeOf(item);
    const fits = size <= room;
    if (fits) room -= size;
    return fits;
  });
}
