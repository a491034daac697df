import pMap from 'p-map';
import { BlockedError } from '../model/errors.ts';

/**
 * Tries every item, so that one's trouble does not stop the others and nothing is left in flight. Only then does it
 * throw: what a person has to clear if there is any, else the first error.
 */
export async function tryEach<Item, Result>(
  items: Item[],
  attempt: (item: Item) => Promise<Result | Result[]>,
  concurrency = Number.POSITIVE_INFINITY,
): Promise<Result[]> {
  const errors: unknown[] = [];
  const tryOne = async (item: Item): Promise<Result | Result[]> => {
    try {
      return await attempt(item);
    } catch (error) {
      errors.push(error);
      return [];
    }
  };
  const results = await pMap(items, tryOne, { concurrency });
  if (errors.length === 0) return results.flat() as Result[];
  const blocked = errors.filter((error) => error instanceof BlockedError);
  if (blocked.length <= 1) throw blocked[0] ?? errors[0];
  // One missing right fails many calls alike.
  const byFix = new Map(blocked.flatMap(({ blockers }) => blockers).map((blocker) => [blocker.fix, blocker]));
  throw new BlockedError([...byFix.values()]);
}

/** The items of which `test` finds something. */
export const filterEach = <Item>(
  items: Item[],
  test: (item: Item) => Promise<unknown>,
  concurrency?: number,
): Promise<Item[]> => tryEach(items, async (item) => ((await test(item)) ? [item] : []), concurrency);
