/** Reads every page. */
export async function collect<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}

export function chunks<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** How many values one EC2 filter may have. */
export const MAX_FILTER_VALUES = 200;

/** The input of an EC2 list with one filter. */
export type Filtered = { Filters: { Name: string; Values: string[] }[] };

export const where = (Name: string, ...Values: string[]): Filtered => ({ Filters: [{ Name, Values }] });

/** As many searches as it takes to cover all of `values`. Without values there are none. */
export const whereAny = (Name: string, values: string[]): Filtered[] =>
  chunks([...new Set(values)], MAX_FILTER_VALUES).map((some) => where(Name, ...some));

/** Whoever calls while an earlier call is under way gets that call's result, whatever the arguments. */
export function sharingCalls<Args extends unknown[], Result>(
  read: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  let pending: Promise<Result> | undefined;
  return (...args) => {
    pending ??= read(...args).finally(() => {
      pending = undefined;
    });
    return pending;
  };
}
