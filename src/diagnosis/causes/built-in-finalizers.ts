import type { Item, Json } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { describe, describeSome, type GroupKind, kindKey } from '../../model/ref.ts';
import { address, someOf } from '../../model/text.ts';
import { type BuiltInFinalizer, builtInFinalizer } from '../../planning/knowledge/finalizers.ts';
import { conditionOf, type Descend, type DiagnosisContext, excerpt } from '../context.ts';
import { unavailableApis } from './api-service.ts';
import { controllerReport } from './cloud-dependency.ts';
import { dependentsOf } from './foreground.ts';
import { volumeBound } from './volume-bound.ts';
import { volumeUnreclaimed } from './volume-unreclaimed.ts';

type Evidence = (context: DiagnosisContext, item: Item, descend: Descend) => Promise<Blocker[]> | Blocker[];

interface Description {
  controller: string;
  /** Completes "… removes it once …". */
  once: string;
  /** Looks for what it is waiting for. */
  evidence?: Evidence;
}

const CONTROLLER_MANAGER = 'kube-controller-manager';
const CLAIM = { group: '', kind: 'PersistentVolumeClaim' };
const VOLUME = { group: '', kind: 'PersistentVolume' };
const ATTACHMENT = { group: 'storage.k8s.io', kind: 'VolumeAttachment' };

const seen = (context: DiagnosisContext, subject: Item, message: string): Blocker => ({
  cause: 'in-use',
  message,
  fix: context.command('kubectl', `describe ${address(subject)}`),
});

/** Evidence that consists of the objects of some kinds that still use the one that is held. */
const usedBy =
  (relation: string, kinds: GroupKind[], uses: (user: Json, item: Item) => boolean): Evidence =>
  async (context, item, descend) => {
    const lists = await Promise.all(kinds.map((kind) => context.list(kind, { namespace: item.namespace })));
    const users = lists.flatMap((items) => items ?? []).filter(({ body }) => uses(body, item));
    const [first] = users;
    if (!first) return [];
    const because = await descend(users.filter(({ deletionTimestamp }) => deletionTimestamp));
    return [{ ...seen(context, first, `${relation} ${describeSome(users)}`), because }];
  };

const attachments = usedBy(
  'it is still attached through',
  [ATTACHMENT],
  ({ spec }, { name }) => spec?.source?.persistentVolumeName === name,
);

const detachment: Evidence = (context, item, descend) => {
  if (kindKey(item) !== kindKey(ATTACHMENT)) return attachments(context, item, descend);
  const { spec, status } = item.body as Json;
  const error = status?.detachError ? `, and detaching fails: ${excerpt(status.detachError.message)}` : '';
  return status?.attached || error ? [seen(context, item, `it is attached to Node ${spec?.nodeName}${error}`)] : [];
};

const reclamation: Evidence = async (context, volume, descend) => {
  // A bound volume is explained under the protection finalizer.
  const isExplained = volume.finalizers.includes('kubernetes.io/pv-protection');
  return [...volumeUnreclaimed(context, volume), ...(isExplained ? [] : await volumeBound(context, volume, descend))];
};

const unorphaned: Evidence = async (context, owner) => {
  const dependents = await dependentsOf(context, owner);
  const [first] = dependents;
  if (!first) return [];
  const because = await unavailableApis(context);
  return [{ ...seen(context, first, `it is still the owner of ${describeSome(dependents)}`), because }];
};

const untrackedPod: Evidence = async (context, pod) => {
  const owner = pod.owners.find(({ kind }) => kind === 'Job');
  const job = owner && (await context.get({ group: 'batch', kind: 'Job', namespace: pod.namespace, name: owner.name }));
  if (typeof job !== 'object' || job.uid !== owner?.uid) return [];
  const { managedBy = 'kubernetes.io/job-controller' } = job.body?.spec ?? {};
  if (managedBy === 'kubernetes.io/job-controller') return [];
  return [seen(context, job, `${describe(job)} is managed by ${managedBy}, so the Job controller leaves it alone`)];
};

const reservations: Evidence = (context, claim) => {
  const users: Json[] = claim.body?.status?.reservedFor ?? [];
  const names = users.map(({ resource, name }) => `${resource}/${name}`);
  return users.length > 0 ? [seen(context, claim, `it is still reserved for ${someOf(names)}`)] : [];
};

const addressesInUse: Evidence = (context, range) => {
  const ready = conditionOf(range, 'Ready');
  return ready?.status === 'False' ? [seen(context, range, `it reports: ${excerpt(ready.message)}`)] : [];
};

/** Those without `evidence` either have a cause of their own, which has found nothing, or report only through events. */
const DESCRIPTIONS: Record<BuiltInFinalizer, Description> = {
  foregroundDeletion: { controller: CONTROLLER_MANAGER, once: 'the dependents that block their owner are gone' },
  orphan: { controller: CONTROLLER_MANAGER, once: 'no dependent names it as its owner', evidence: unorphaned },
  kubernetes: { controller: CONTROLLER_MANAGER, once: 'a Namespace is empty' },
  'customresourcecleanup.apiextensions.k8s.io': { controller: 'kube-apiserver', once: "a CRD's objects are gone" },
  'batch.kubernetes.io/job-tracking': {
    controller: CONTROLLER_MANAGER,
    once: "the Pod has been counted in its Job's status",
    evidence: untrackedPod,
  },
  'service.kubernetes.io/load-balancer-cleanup': {
    controller: "the cloud's controller manager",
    once: 'the load balancer is deleted',
  },
  'networking.k8s.io/service-cidr-finalizer': {
    controller: CONTROLLER_MANAGER,
    once: 'no Service has an address that only this range covers',
    evidence: addressesInUse,
  },
  'resource.kubernetes.io/delete-protection': {
    controller: CONTROLLER_MANAGER,
    once: 'the claim is no longer reserved and its devices are released',
    evidence: reservations,
  },
  'kubernetes.io/pvc-protection': { controller: CONTROLLER_MANAGER, once: 'no Pod mounts the claim' },
  'kubernetes.io/pv-protection': { controller: CONTROLLER_MANAGER, once: 'the volume is no longer bound' },
  'kubernetes.io/vac-protection': {
    controller: CONTROLLER_MANAGER,
    once: 'no claim or volume uses the class',
    evidence: usedBy('it is still used by', [CLAIM, VOLUME], ({ spec, status }, { name }) =>
      [
        spec?.volumeAttributesClassName,
        status?.currentVolumeAttributesClassName,
        status?.modifyVolumeStatus?.targetVolumeAttributesClassName,
      ].includes(name),
    ),
  },
  'kubernetes.io/pv-controller': {
    controller: CONTROLLER_MANAGER,
    once: 'the storage behind the volume is deleted',
    evidence: reclamation,
  },
  'external-provisioner.volume.kubernetes.io/finalizer': {
    controller: "the CSI driver's provisioner",
    once: 'the storage behind the volume is deleted',
    evidence: reclamation,
  },
  'provisioner.storage.kubernetes.io/cloning-protection': {
    controller: "the CSI driver's provisioner",
    once: 'no clone of the claim is pending',
    evidence: usedBy(
      'it is still being cloned into',
      [CLAIM],
      ({ spec, status }, { name }) =>
        status?.phase === 'Pending' && spec?.dataSource?.kind === CLAIM.kind && spec.dataSource.name === name,
    ),
  },
  'external-attacher/*': {
    controller: "the CSI driver's attacher",
    once: 'the volume is detached',
    evidence: detachment,
  },
};

/** Why one of Kubernetes' own finalizers stays. Undefined for any other finalizer. */
export async function builtInReasons(
  context: DiagnosisContext,
  item: Item,
  finalizer: string,
  descend: Descend,
): Promise<Blocker[] | undefined> {
  const name = builtInFinalizer(finalizer);
  if (!name) return undefined;
  const { controller, once, evidence } = DESCRIPTIONS[name];
  const found = (await Promise.all([evidence?.(context, item, descend) ?? [], controllerReport(context, item)])).flat();
  if (found.length > 0) return found;
  const message = `${controller} removes it once ${once}, and winddown found nothing that prevents that`;
  return [{ cause: 'unknown', message, fix: `If it stays, check that ${controller} is running, and read its log.` }];
}
