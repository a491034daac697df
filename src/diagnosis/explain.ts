import { BEHAVIOURS } from '../integrations/behaviours.ts';
import { codeOf, showsSymptom } from '../kube/errors.ts';
import type { Item } from '../kube/item.ts';
import type { Blocker } from '../model/blocker.ts';
import { describe, describeSome, kindKey, type Ref } from '../model/ref.ts';
import { address } from '../model/text.ts';
import { isNamespace, isVolume } from '../planning/observe/kinds.ts';
import { admissionWebhooks } from './causes/admission-webhook.ts';
import { claimInUse } from './causes/claim-in-use.ts';
import { conversionWebhook } from './causes/conversion-webhook.ts';
import { crdInstances } from './causes/crd-instances.ts';
import { heldByFinalizer } from './causes/finalizer.ts';
import { foreground } from './causes/foreground.ts';
import { lostNode } from './causes/lost-node.ts';
import { namespaceContents } from './causes/namespace-contents.ts';
import { recreated } from './causes/recreated.ts';
import { unreadable } from './causes/unreadable.ts';
import { volumeBound } from './causes/volume-bound.ts';
import { volumeUnreclaimed } from './causes/volume-unreclaimed.ts';
import { CRD_FINALIZER, finalizersOf, NAMESPACE_FINALIZER } from './contents.ts';
import { type Descend, type DiagnosisContext, excerpt, type FinalizerCause, NOT_DELETED, originOf } from './context.ts';

const MOST_BRANCHES = 3;
const MOST_FINALIZERS = 4;
/** How many objects one chain may read, which bounds both its cost and its size. */
const MOST_OBJECTS = 12;

/** Kubernetes' own finalizers, by `Kind.group finalizer`. */
const KNOWN_FINALIZERS: Record<string, FinalizerCause> = {
  [`Namespace ${NAMESPACE_FINALIZER}`]: namespaceContents,
  [`CustomResourceDefinition.apiextensions.k8s.io ${CRD_FINALIZER}`]: crdInstances,
  'PersistentVolumeClaim kubernetes.io/pvc-protection': claimInUse,
  'PersistentVolume kubernetes.io/pv-protection': volumeBound,
};

/** One of each kind comes first, so that many of one do not hide another. */
export function varied<Object extends Ref>(objects: Object[]): Object[] {
  const firsts = [...Map.groupBy(objects, kindKey).values()].flatMap(([first]) => first ?? []);
  return [...new Set([...firsts, ...objects])];
}

function sawOnly(context: DiagnosisContext, item: Item, cause: Blocker['cause'], seen: string): Blocker[] {
  return [
    { cause, message: `${describe(item)} ${seen}`, fix: context.command('kubectl', `describe ${address(item)}`) },
  ];
}

async function whileTerminating(
  context: DiagnosisContext,
  item: Item,
  descend: Descend,
  failure: string,
): Promise<Blocker[]> {
  const command = context.command.bind(context);
  const onPurpose = BEHAVIOURS.map(({ diagnose }) => diagnose?.(item, command)).find(Boolean);
  if (onPurpose) return [onPurpose];
  const pending = context.options.finalizersToRemove?.(item) ?? [];
  const blockers = await admissionWebhooks(context, item, failure);
  if (kindKey(item) === 'Pod') blockers.push(...(await lostNode(context, item)));
  const foreign = finalizersOf(item).filter((finalizer) => !pending.includes(finalizer));
  for (const finalizer of foreign.slice(0, MOST_FINALIZERS)) {
    const cause = finalizer === 'foregroundDeletion' ? foreground : KNOWN_FINALIZERS[`${kindKey(item)} ${finalizer}`];
    const found = (await cause?.(context, item, descend)) ?? [];
    blockers.push(...(found.length > 0 ? found : [await heldByFinalizer(context, item, finalizer, descend)]));
  }
  if (blockers.length > 0) return blockers;
  const held = pending.length > 0 ? `only this run's ${pending.join(', ')} holds it` : 'has no finalizer';
  return sawOnly(context, item, 'unknown', `has been terminating since ${item.deletionTimestamp}, and ${held}`);
}

async function whileLive(context: DiagnosisContext, item: Item, descend: Descend, failure: string): Promise<Blocker[]> {
  const checks = [
    () => admissionWebhooks(context, item, failure),
    () => (isVolume(item) ? volumeUnreclaimed(context, item) : []),
    () => (isVolume(item) && context.options.run ? volumeBound(context, item, descend) : []),
    () => (isNamespace(item) ? [] : recreated(context, item)),
  ];
  for (const check of checks) {
    const blockers = await check();
    if (blockers.length > 0) return blockers;
  }
  const tried = failure && `; the last error was: ${excerpt(failure)}`;
  return sawOnly(context, item, NOT_DELETED, `is not being deleted: it was ${originOf(item)}${tried}`);
}

/** The chain from one object down to its deepest blockers. Empty if the object is gone. */
export function explain(context: DiagnosisContext, root: Ref): Promise<Blocker[]> {
  const followed = new Set([root.uid]);

  const visit = async (ref: Ref | Item, failure = ''): Promise<Blocker[]> => {
    context.visited.add(ref.uid);
    let item: Item | undefined;
    try {
      item = 'body' in ref && ref.body ? ref : await context.reader.kube.getPinned(ref);
    } catch (error) {
      // A Role may allow `list` but not `get`.
      const listed = codeOf(error) === 403 ? await context.list(ref, { namespace: ref.namespace }) : undefined;
      if (!listed) return unreadable(context, ref, error);
      item = listed.find(({ uid }) => uid === ref.uid);
    }
    if (!item) return [];
    // One object may be readable while its kind cannot be listed or written.
    const conversion =
      showsSymptom(failure, 'conversion-failed') || showsSymptom(failure, 'cache-initializing')
        ? await conversionWebhook(context, item, failure)
        : [];
    if (conversion.length > 0) return conversion;
    return (item.deletionTimestamp ? whileTerminating : whileLive)(context, item, descend, failure);
  };

  const descend: Descend = async (objects, failure) => {
    const fresh = varied(objects.filter(({ uid }) => !followed.has(uid)));
    const chosen = fresh.slice(0, Math.max(Math.min(MOST_BRANCHES, MOST_OBJECTS - followed.size), 0));
    for (const { uid } of chosen) followed.add(uid);
    const blockers = (await Promise.all(chosen.map((object) => visit(object, failure)))).flat();
    const [next, ...others] = fresh.slice(chosen.length);
    if (!next) return blockers;
    const message = `not diagnosed: ${describeSome([next, ...others])}`;
    return [...blockers, { cause: 'more', message, fix: context.command('winddown', `why ${address(next)}`) }];
  };

  return visit(root, context.options.failure);
}
