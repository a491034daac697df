// A full check of a blocked step may list every kind. Between two of them, a few of its requests are repeated as probes.

import { codeOf } from '../../kube/errors.ts';
import type { Json } from '../../kube/item.ts';
import type { Kube } from '../../kube/kube.ts';
import { sight } from '../../kube/track.ts';
import type { StepCall, StepResult } from '../../model/activity-calls.ts';
import { shortHash } from '../../model/hash.ts';
import { DECISIVE_KEYS } from '../../model/markers.ts';
import { isGone, isTerminating } from '../../model/outcomes.ts';
import { type CheckSchedule, checkIntervalMs, type Obstacle, type ProbedRead } from '../../model/pace.ts';
import { kindKey, type Ref, toRef } from '../../model/ref.ts';
import type { LoggedRead, RequestLog } from './request-log.ts';
import type { StepContext } from './step-context.ts';

const MOST_READS = 16;
/** A narrow role is refused hundreds of lists, and a new grant shows in any of them. */
const MOST_FAILED_READS = 2;
/** A check that costs more is not brought forward by cluster-scoped changes while the stuck object is still there. */
const CHEAP_CHECK_REQUESTS = 60;
const MOST_OBSTACLES = 5;
/** How many intervals early a check may come once the obstacles have gone. Two, because their deletion is first seen as a change. */
const OBSTACLE_INTERVALS = 2;
const FEWEST_PROBES = 3;
const REST_MS_PER_PROBE = 4000;
const DISCOVERY_PATH = '/apis';

const objectsIn = (body: Json): Json[] => (body?.items ?? [body]).filter((object: Json) => object?.metadata?.uid);

/** Leaves out what changes all the time without unblocking anything, such as most annotations and most of a status. */
function essentialsOf({ metadata, status }: Json): unknown[] {
  const { uid, generation, deletionTimestamp, finalizers, ownerReferences, labels, annotations = {} } = metadata;
  const conditions = Array.isArray(status?.conditions) ? status.conditions : [];
  return [
    [uid, generation, deletionTimestamp, finalizers, ownerReferences, labels, status?.phase],
    DECISIVE_KEYS.map((key) => annotations[key]),
    conditions.map((condition: Json) => [condition?.type, condition?.status]),
  ];
}

/** Discovery is asked with an ETag, so it answers with a body only if it has changed. */
function stateOf(path: string, { body, code }: Omit<LoggedRead, 'call'>, gone = new Set<string>()): string {
  if (code) return String(code);
  if (path === DISCOVERY_PATH) return body ? 'changed' : 'unchanged';
  const present = objectsIn(body).filter(({ metadata }) => !gone.has(metadata.uid));
  return shortHash(present.map(essentialsOf), 10);
}

function chooseReads(log: RequestLog, context: StepContext | undefined, { blockers = [] }: StepResult): ProbedRead[] {
  const stuck = new Set(context?.stuck.map(({ uid }) => uid));
  const gone = new Set(context?.entries((_, mark) => isGone(mark)).map(({ uid }) => uid));
  const groups = Object.groupBy(log.reads, ({ call, body, code }) => {
    if (code) return 'failed';
    if (call.path === DISCOVERY_PATH) return 'discovery';
    const objects = objectsIn(body);
    if (objects.some(({ metadata }) => stuck.has(metadata.uid))) return 'own';
    if (objects.length === 0) return 'empty';
    return objects[0].metadata.namespace ? 'near' : 'far';
  });
  const { own = [], failed = [], discovery = [], near = [], far = [] } = groups;
  return [
    ...own.slice(-2),
    ...failed.sort((a, b) => Number(b.code) - Number(a.code)).slice(0, MOST_FAILED_READS),
    ...(blockers.some(({ apiGroups }) => apiGroups) ? discovery.map(({ call }): LoggedRead => ({ call })) : []),
    // A dependent that is marked now must be detached before its stuck owner goes, whatever a check costs.
    ...near,
    ...(stuck.size > 0 && log.count > CHEAP_CHECK_REQUESTS ? [] : far),
  ]
    .slice(0, MOST_READS)
    .map(({ call: { path, query, headers }, ...result }) => ({
      path,
      query,
      headers: { accept: headers?.accept, 'if-none-match': headers?.['if-none-match'] },
      state: stateOf(path, result, gone),
    }));
}

/** Prefers the named objects that the run will not delete itself, such as instances of the operator that it removes. */
function chooseObstacles(context: StepContext | undefined): Obstacle[] | undefined {
  if (!context?.refused) return undefined;
  const { about } = context.refused;
  const own = new Set(context.entries(({ action }) => action !== 'keep').map(({ uid }) => uid));
  const others = about.filter(({ uid }) => !own.has(uid));
  const [ofOneKind] = Map.groupBy(others.length > 0 ? others : about, kindKey).values();
  return ofOneKind?.slice(-MOST_OBSTACLES).map((item) => ({ ...toRef(item), resourceVersion: item.resourceVersion }));
}

/** Whether a check has found the run blocked for other reasons than the last one did. */
function hasNewCauses({ recheck }: StepCall, { blockers = [] }: StepResult): boolean {
  const known = recheck?.blockers.map(({ cause }) => cause);
  return !!known && blockers.some(({ cause }) => !known.includes(cause));
}

/** Schedules the next full check by what this one has cost. */
export function scheduleAfter(
  call: StepCall,
  result: StepResult,
  log: RequestLog,
  context: StepContext | undefined,
): CheckSchedule {
  const intervalMs = checkIntervalMs(log.count);
  const owedMs = hasNewCauses(call, result) ? 0 : (call.budgetSpentUntil ?? 0) - Date.now();
  const awaited = context && (context.stuck.at(-1) ?? context.entries((_, mark) => isTerminating(mark)).at(-1));
  const obstacles = chooseObstacles(context);
  const mostOwedMs = (obstacles ? OBSTACLE_INTERVALS : 1) * intervalMs;
  const write = log.firstFailedWrite;
  const refused = write?.method === 'DELETE' ? (write.subject as Ref) : undefined;
  return {
    dueAt: Date.now() + intervalMs + Math.min(Math.max(owedMs, 0), mostOwedMs),
    intervalMs,
    awaited: awaited && toRef(awaited),
    refused: refused && toRef(refused),
    obstacles,
    reads: chooseReads(log, context, result),
    unobservable: !!result.revised || (!!write && !refused) || undefined,
  };
}

/** Whether all of these objects have gone. With `orChanged`, a new version of any of them counts too. */
async function haveGone(
  kube: Kube,
  objects: (Ref & Partial<Obstacle>)[],
  { orChanged = false } = {},
): Promise<boolean> {
  let [gone, changed] = [0, 0];
  await sight(kube, objects, ({ uid, resourceVersion }, now) => {
    if (now?.uid !== uid) gone++;
    if (now?.resourceVersion !== resourceVersion) changed++;
  });
  return gone === objects.length || (orChanged && changed > 0);
}

async function hasChanged(kube: Kube, { state, ...read }: ProbedRead): Promise<boolean> {
  try {
    // Unlike `request`, `open` does not repeat a read that fails.
    const { body } = await kube.connection.open({ ...read, doing: 'check for changes', signal: kube.signal });
    const text = await body.text();
    return stateOf(read.path, { body: text && JSON.parse(text) }) !== state;
  } catch (error) {
    const code = codeOf(error);
    return code !== undefined && stateOf(read.path, { code }) !== state;
  }
}

/**
 * Whether to make a full check now. It is made when it is due, or when the awaited object has gone. It may come two
 * intervals early if all obstacles have gone, and one interval early after any other change. So a busy cluster cannot
 * raise the average rate of requests.
 * @param round Counts the calls, so that the reads take turns.
 * @param restedMs The longer the run rests between calls, the more reads each one repeats.
 */
export async function isCheckWorthwhile(
  kube: Kube,
  { dueAt, intervalMs, awaited, refused, obstacles, reads, unobservable }: CheckSchedule,
  round: number,
  restedMs: number,
): Promise<boolean> {
  const mayBeEarly = Date.now() >= dueAt - intervalMs;
  if (Date.now() >= dueAt || (mayBeEarly && unobservable)) return true;
  const probes = awaited ? [haveGone(kube, [awaited])] : [];
  if (obstacles && Date.now() >= dueAt - OBSTACLE_INTERVALS * intervalMs)
    probes.push(haveGone(kube, obstacles, { orChanged: mayBeEarly }));
  if (mayBeEarly) {
    if (refused) probes.push(kube.deleteAsDryRun(refused).then(() => true));
    const stride = Math.max(FEWEST_PROBES - probes.length, 1);
    const count = Math.min(Math.max(stride, Math.floor(restedMs / REST_MS_PER_PROBE) - probes.length), reads.length);
    const first = (round * stride) % reads.length;
    probes.push(...[...reads, ...reads].slice(first, first + count).map((read) => hasChanged(kube, read)));
  }
  // A probe that fails tells nothing. The next full check reports the error if it lasts.
  return (await Promise.allSettled(probes)).some((probe) => probe.status === 'fulfilled' && probe.value);
}
