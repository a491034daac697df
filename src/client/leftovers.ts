import { InputError } from '../model/errors.ts';
import { parseInput } from '../model/input.ts';
import { LeftoverQuery, type LeftoverReport } from '../model/leftovers.ts';
import { oneOf } from '../model/text.ts';
import { DESCRIPTORS } from '../targets/index.ts';
import type { ClientContext } from './context.ts';

export async function leftovers(
  { env, files }: ClientContext,
  input: LeftoverQuery,
  signal: AbortSignal = new AbortController().signal,
): Promise<LeftoverReport> {
  const query = parseInput(LeftoverQuery, input);
  const searches = DESCRIPTORS.flatMap((descriptor) => descriptor.leftovers ?? []);
  const search = searches.find(({ cloud }) => cloud === query.cloud);
  if (!search) throw new InputError(`cloud: must be ${oneOf(searches.map(({ cloud }) => cloud))}`);
  return (await search.load())(query, { env, files }, signal);
}
