// The `random` that bots, samples and tests are given.

/**
 * Puts a list in an order that depends only on what it holds, so that a sample keeps no trace of
 * the secret order.
 * @template T
 * @param {T[]} items
 */
function sort(items) {
  if (items.every((item) => typeof item !== "object")) {
    items.sort();
    return;
  }
  const keyed = items.map((item) => ({ item, key: JSON.stringify(item) }));
  keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  keyed.forEach(({ item }, i) => (items[i] = item));
}

/**
 * The generator is sfc32.
 * @param {number} a 32 bits of the seed.
 * @param {number} b The other 32.
 * @returns {import("../../parlor").Random}
 */
export default function seeded(a, b) {
  let c = 0x9e3779b9 | 0;
  let count = 1;
  const fraction = () => {
    const sum = (a + b + count++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  };
  for (let i = 0; i < 12; i++) fraction();

  /** @param {number} limit */
  const below = (limit) => {
    if (!(limit >= 1)) throw new RangeError("there is nothing to choose from");
    return Math.floor(fraction() * limit);
  };
  /**
   * @template T
   * @param {readonly T[]} list
   */
  const shuffle = (list) => {
    const items = Object.isFrozen(list) ? [...list] : /** @type {T[]} */ (list);
    sort(items);
    for (let i = items.length - 1; i > 0; i--) {
      const other = below(i + 1);
      const item = items[i];
      items[i] = items[other];
      items[other] = item;
    }
    return items;
  };
  return {
    fraction,
    below,
    shuffle,
    pick: (items) => items[below(items.length)],
    redeal(piles) {
      const pool = shuffle(piles.flat());
      for (const pile of piles) pile.splice(0, pile.length, ...pool.splice(0, pile.length));
    },
  };
}
