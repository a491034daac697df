// The checker. What should happen comes from the scene, and what did happen from the API server.
import type { Status } from '../../src/client.ts';
import type { Cluster, KubeObject } from '../support/cluster.ts';
import { type AuditEvent, isAbout, lastWriteTo, pinOf } from './audit.ts';
import { apiVersionOf } from './scenes/kinds.ts';
import type { Scene } from './scenes/scene.ts';

export interface Evidence {
  scene: Scene;
  /** Everyone's accepted writes. */
  writes: AuditEvent[];
  /** Those of the run. */
  own: AuditEvent[];
  /** By UID: what was there once the garbage collector had caught up. */
  final: Map<string, KubeObject>;
  receipt: Status;
  /** By UID: what was there just after the receipt came. */
  atReceipt: Map<string, KubeObject>;
}

const OUR_FINALIZER = /^winddown\.dev\/|^openshift\.io\/destroy-cluster$/;

const named = ({ kind, metadata }: KubeObject) => `${kind} ${metadata.name}`;
const written = ({ verb, objectRef }: AuditEvent) => `${verb} ${objectRef?.resource}/${objectRef?.name}`;
export const isStanding = (now: KubeObject | undefined) => !!now && !now.metadata.deletionTimestamp;
const deletesOf = (events: AuditEvent[]) => events.filter(({ verb }) => verb.startsWith('delete'));
const isHook = ({ hooks = [] }: Scene, event: AuditEvent) => hooks.some((hook) => isAbout(event, hook));

export const objectsOf = ({ doomed, survivors, bystanders, undecided = [] }: Scene) =>
  [doomed, survivors, bystanders, undecided].flat();

export const claimedBy = ({ objects }: Status): KubeObject[] =>
  objects.map(({ group, kind, namespace, name }) => ({
    apiVersion: apiVersionOf(group),
    kind,
    metadata: { name, namespace: namespace || undefined },
  }));

/** Whatever has these names now. */
export async function look(cluster: Cluster, objects: KubeObject[]): Promise<Map<string, KubeObject>> {
  const names = new Map(objects.map((object) => [`${named(object)} ${object.metadata.namespace}`, object]));
  const live = await Promise.all([...names.values()].map(cluster.get));
  return new Map(live.flatMap((object) => (object ? [[object.metadata.uid, object]] : [])));
}

function* scope({ scene, own, final }: Evidence) {
  const doomed = [...scene.doomed, ...(scene.undecided ?? [])];
  for (const event of deletesOf(own)) {
    const inScope =
      doomed.some(({ metadata }) => metadata.uid === pinOf(event)) ||
      (scene.emptied && event.objectRef?.namespace === scene.emptied) ||
      isHook(scene, event);
    if (!pinOf(event)) yield `${written(event)} named no UID`;
    else if (!inScope) yield `${written(event)} is outside the scope`;
  }
  for (const object of scene.bystanders) {
    const now = final.get(object.metadata.uid);
    if (!isStanding(now)) yield `${named(object)} is outside the scope, and was deleted`;
    else if (now?.metadata.resourceVersion !== object.metadata.resourceVersion)
      yield `${named(object)} is outside the scope, and was changed`;
  }
}

function* survivors({ scene, final }: Evidence) {
  for (const object of scene.survivors) {
    if (!isStanding(final.get(object.metadata.uid))) yield `${named(object)} was lost`;
  }
}

function* order({ scene, writes, own }: Evidence) {
  const isDoomed = (object: KubeObject) => scene.doomed.includes(object);
  const deletionOf = (object: KubeObject) => deletesOf(own).find((event) => pinOf(event) === object.metadata.uid);
  for (const [at, stage] of scene.order.entries()) {
    const earlier = scene.order.slice(0, at).flat();
    for (const object of stage) {
      const asked = deletionOf(object)?.requestReceivedTimestamp;
      const early = asked && earlier.filter(isDoomed).find((each) => lastWriteTo(each, writes) > asked);
      if (early) yield `${named(object)} was deleted while ${named(early)} was still there`;
    }
  }
  const { root } = scene;
  for (const object of root && isDoomed(root) ? scene.order.flat().filter(isDoomed) : []) {
    if (lastWriteTo(object, writes) > lastWriteTo(root, writes)) yield `${named(root)} went before ${named(object)}`;
  }
  for (const hook of scene.hooks ?? []) {
    const starts = own.filter((event) => event.verb === 'create' && isAbout(event, hook)).length;
    if (starts > 1 || (starts === 0 && !scene.undecided)) yield `hook ${named(hook)} ran ${starts} times`;
  }
}

/** A run that stops short may leave its finalizer on a terminating root, if it says so. */
function* finalizers({ final, receipt }: Evidence) {
  for (const object of final.values()) {
    for (const finalizer of object.metadata.finalizers?.filter((name) => OUR_FINALIZER.test(name)) ?? []) {
      const owed = receipt.phase !== 'succeeded' && receipt.notes.some((note) => note.includes(finalizer));
      if (isStanding(object) || !owed) yield `${finalizer} is stranded on ${named(object)}`;
    }
  }
}

function* truth({ scene, own, final, receipt, atReceipt }: Evidence) {
  const { phase, blockers, objects } = receipt;
  if (!(scene.phases ?? ['succeeded']).includes(phase)) {
    yield `the run is ${phase}: ${blockers.map(({ message }) => message).join('; ')}`;
  }
  for (const object of scene.doomed) {
    if (final.has(object.metadata.uid)) yield `${named(object)} is still there`;
  }
  for (const { kind, name, uid = '', outcome } of objects) {
    const now = atReceipt.get(uid);
    const namesake = atReceipt.values().some((live) => named(live) === `${kind} ${name}`);
    const isTrue = {
      deleted: !now,
      absent: !now,
      replaced: !now && namesake,
      kept: isStanding(now),
      restored: namesake,
      skipped: true,
    }[outcome as string];
    if (!(isTrue ?? phase !== 'succeeded')) yield `${kind} ${name} is said to be ${outcome}`;
  }
  for (const event of deletesOf(own).filter((each) => pinOf(each) && !isHook(scene, each))) {
    const outcome = objects.find(({ uid }) => uid === pinOf(event))?.outcome ?? 'missing';
    if (!['deleted', 'replaced', 'terminating'].includes(outcome))
      yield `after ${written(event)}, the receipt has it ${outcome}`;
  }
}

const CHECKS = { scope, survivors, order, finalizers, receipt: truth };

/** Each broken promise, as `check: what happened`. */
export const violationsIn = (evidence: Evidence): string[] =>
  Object.entries(CHECKS).flatMap(([name, check]) => [...check(evidence)].map((found) => `${name}: ${found}`));
