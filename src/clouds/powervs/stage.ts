import type { CloudResource } from '../../model/cloud.ts';
import { cloudKey } from '../../model/cloud.ts';
import { TransientError } from '../../model/errors.ts';
import { filterEach, tryEach } from '../batch.ts';
import type { CleanupStage, Found } from '../cleanup.ts';
import type { Context } from './account.ts';
import { RejectedError, unlessGone } from './errors.ts';

/** The teardown of one type of resource. */
export interface Stage extends CleanupStage {
  discover(context: Context, known: CloudResource[]): Promise<Found[]>;
  /** Reads a resource by its ID, whoever's it is. Not-found, or a falsy answer, means that it is gone. */
  exists(context: Context, resource: CloudResource, known: CloudResource[]): Promise<unknown>;
  /** Asks for one deletion. Resolves to the resource's holders if they made it hold back. */
  remove(context: Context, resource: CloudResource): Promise<string[] | undefined>;
  /** Looks up what holds a resource whose deletion was turned down. */
  holders?(context: Context, resource: CloudResource): Promise<string[]>;
}

/** Requests in flight per list of resources. IBM's limits are per service, and few stages share one. */
const concurrency = 4;

export const flatMapEach = <T, R>(items: T[], map: (item: T) => Promise<R[]>): Promise<R[]> =>
  tryEach(items, map, concurrency);

export function knownIds(known: CloudResource[], type: string): string[] {
  return known.filter((resource) => resource.type === type).map(({ id }) => id);
}

export function detailOf({ type, id, detail }: CloudResource, key: string): string {
  const value = detail?.[key];
  if (value === undefined) throw new Error(`The record of ${type} ${id} lacks its ${key}.`);
  return value;
}

async function removeOne(context: Context, stage: Stage, resource: CloudResource): Promise<string[]> {
  const subject = cloudKey(resource);
  const heldBy = (holders: string[] = []) => (holders.length ? [`${subject} is held by ${holders.join(', ')}`] : []);
  try {
    return heldBy(await unlessGone(stage.remove(context, resource)));
  } catch (error) {
    if (!(error instanceof RejectedError || error instanceof TransientError)) throw error;
    // The look-up only improves the message, so IBM's own reason serves if it fails.
    const lookUp = error instanceof RejectedError ? stage.holders?.(context, resource) : undefined;
    const held = heldBy(await lookUp?.catch(() => []));
    return held.length ? held : [`${subject}: ${error.message}`];
  }
}

export const removeAll = (context: Context, stage: Stage, resources: CloudResource[]): Promise<string[]> =>
  flatMapEach(resources, (resource) => removeOne(context, stage, resource));

export const survivors = (
  context: Context,
  stage: Stage,
  resources: CloudResource[],
  known: CloudResource[],
): Promise<CloudResource[]> =>
  filterEach(resources, (resource) => unlessGone(stage.exists(context, resource, known)), concurrency);
