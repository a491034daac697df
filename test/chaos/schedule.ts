import { hash } from 'node:crypto';
import { RACES } from './races.ts';
import type { TargetName } from './scenes/index.ts';

/** One fault at one place in one run. */
export interface Shot {
  target: TargetName;
  fault: string;
  /** The kind of request that it hits. */
  at: string;
  /** Which one of that kind, from 1. */
  nth: number;
  /** `after`: the server has applied the request, and the worker has not heard. */
  moment: 'before' | 'after';
}

/** How many requests of each kind an undisturbed run of each target makes. */
export type Census = Map<TargetName, Map<string, number>>;

/** These hit every open run, so a round of runs shares one. */
export const OUTAGES = ['kill-worker', 'kill-temporal', 'restart-api-server'];
export const WATCH_CUTS = ['watch-reset', 'watch-closed', 'watch-expired'];
/** Any earlier, a fresh look would spot these. Here only the DELETE's preconditions can. */
const AT_THE_LAST_MOMENT = ['namesake', 'keep-marker'];
const LOST_REPLIES = ['500', 'reset', 'hang'];

function seeded(seed: number): () => number {
  let drawn = 0;
  return () => hash('sha256', `${seed} ${drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
}

function faultsAt(kind: string): [fault: string, moment: Shot['moment']][] {
  const each = (moment: Shot['moment'], faults: string[]) => faults.map((fault) => [fault, moment] as never);
  if (kind === 'watch') return each('after', WATCH_CUTS);
  if (kind === 'read') return each('before', ['429', ...LOST_REPLIES, 'expired-page']);
  if (kind === 'cloud:read') return each('before', ['429', '500']);
  const either = [...OUTAGES, ...(kind.startsWith('cloud:') ? ['500'] : LOST_REPLIES)];
  const races = kind === 'delete' ? Object.keys(RACES) : [];
  return [...each('before', [...either, '429', ...races]), ...each('after', [...either, 'cancel'])];
}

/** Every fault at every kind of request of every target, in a seeded order and at seeded places. Then all again. */
export function* shotsFor(census: Census, seed: number): Generator<Shot[], never> {
  const random = seeded(seed);
  for (;;) {
    const cells = [...census].flatMap(([target, counts]) =>
      [...counts.keys()].sort().flatMap((at) =>
        faultsAt(at).map(([fault, moment]) => {
          // How often a run reads and watches depends on timing, so those places come from the first few.
          const places = { watch: 1, read: 60, 'cloud:read': 60 }[at] ?? Number.POSITIVE_INFINITY;
          const most = Math.min(places, counts.get(at) as number);
          const nth = AT_THE_LAST_MOMENT.includes(fault) ? most : 1 + Math.floor(random() * most);
          return { shot: { target, fault, at, nth, moment }, rank: random() };
        }),
      ),
    );
    yield cells.sort((a, b) => a.rank - b.rank).map(({ shot }) => shot);
  }
}

/** Splits shots into even rounds of at most `most` runs, each with one outage or none. */
export function roundsOf(shots: Shot[], most: number): Shot[][] {
  const groups = Map.groupBy(shots, ({ fault }) => OUTAGES.indexOf(fault));
  return [...groups.values()].flatMap((group) => chunksOf(group, most));
}

export function shuffled<Value>(values: Value[], seed: number): Value[] {
  const random = seeded(seed);
  const ranked = values.map((value) => ({ value, rank: random() }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ value }) => value);
}

/** Splits values into chunks of even size, each of at most `most`. */
export function chunksOf<Value>(values: Value[], most: number): Value[][] {
  const chunks = Math.ceil(values.length / most);
  return [...Map.groupBy(values, (_, at) => at % chunks).values()];
}
