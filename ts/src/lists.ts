/** What JavaScript's arrays lack. */

type Rank = (number | boolean)[];

export function sum<T>(items: readonly T[], figure: (item: T) => number): number {
  return items.reduce((total, item) => total + figure(item), 0);
}

/** The first item of the highest rank. A rank's later places break a tie in its earlier ones. */
export function best<T>(items: readonly T[], rankOf: (item: T) => Rank): T | undefined {
  const descending = (a: Rank, b: Rank) =>
    a.map((place, n) => Number(b[n]) - Number(place)).find(Boolean) ?? 0;
  return items.toSorted((a, b) => descending(rankOf(a), rankOf(b)))[0];
}

/** Compared by value, where a Set would go by identity. */
export function distinct<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
