import type { Item } from '../../kube/item.ts';
import { toMs } from '../../model/duration.ts';
import { InputError } from '../../model/errors.ts';
import { describe, toRef } from '../../model/ref.ts';
import { DEFAULT_GRACE_PERIOD } from '../../model/request.ts';
import { type Step, TIER } from '../../model/steps.ts';
import { guardStep, releaseStep } from '../../planning/targets/roots.ts';
import type { Member, Scope, TargetContext, TargetPlanner } from '../../planning/targets/scope.ts';
import { checkInfraIdUnshared, checkPlatform, otherClusters } from './checks.ts';
import { cleanupOf, hasCloud } from './cloud-scope.ts';
import { Inputs } from './inputs.ts';
import { controlPlane, endangeredCredentials, forcibleKinds, labelledSecrets, nodePools } from './members.ts';
import {
  CLEANUP_ANNOTATION,
  controlPlaneNamespace,
  DESTROY_FINALIZER,
  DESTROYED_CONDITION,
  GRACE_ANNOTATION,
  HOSTED_CLUSTER,
  OPERATOR_TIER,
} from './names.ts';
import type { HypershiftTarget } from './schema.ts';

/** What the first plan decided. `lingers`: the operator keeps the root for a while after it has destroyed the cluster. */
type Memory = { infraId: string; uid: string; lingers: boolean };

const DEFAULT_GRACE_MS = toMs('10m');

/** OpenStack's teardown is empty, but its clusters are held like the others. */
const hasTeardown = ({ platform }: HypershiftTarget): boolean => hasCloud(platform) || platform === 'openstack';
const forces = (target: HypershiftTarget): boolean => !!target.force && hasTeardown(target);

async function membersOf(
  target: HypershiftTarget,
  { reader, namespace }: TargetContext,
  { infraId, lingers }: Memory,
  root: Item | undefined,
): Promise<Member[]> {
  const others = await otherClusters(reader, namespace, root);
  checkInfraIdUnshared(others, infraId, target, root);
  const secrets = await labelledSecrets(reader, namespace, infraId);
  if (!root) return secrets;
  const goneTier = lingers ? TIER.afterRun : TIER.released;
  const credentials = await endangeredCredentials(reader, root, target.secretCreds);
  return [
    { item: root, via: 'explicit', reason: 'the hosted cluster', essential: true, tier: TIER.root, goneTier },
    ...(await nodePools(reader, target)),
    ...(forces(target) ? await controlPlane(reader, root, others) : []),
    ...credentials,
    ...secrets.filter(({ item }) => item.uid !== credentials[0]?.item.uid),
  ];
}

function stepsOf(target: HypershiftTarget, { reader, request }: TargetContext, root: Item, lingers: boolean): Step[] {
  const finalizer = hasTeardown(target) ? DESTROY_FINALIZER : undefined;
  const annotations = target.destroyCloudResources ? { [CLEANUP_ANNOTATION]: 'true' } : undefined;
  const graceMs = toMs(target.clusterGracePeriod ?? request.gracePeriod ?? DEFAULT_GRACE_PERIOD);
  const ownGraceMs = target.clusterGracePeriod ? graceMs : undefined;
  const slow = ['Private', 'PublicAndPrivate'].includes(root.body?.spec.platform.azure?.topology);
  const object = toRef(root);
  const wait: Step = {
    id: `operator:${root.uid}`,
    type: 'await',
    tier: OPERATOR_TIER,
    summary: `Wait for the HyperShift operator to finish with ${describe(root)}`,
    gracePeriodMs: slow && graceMs === DEFAULT_GRACE_MS ? 2 * graceMs : ownGraceMs,
    until: lingers
      ? { is: 'condition', object, condition: DESTROYED_CONDITION }
      : { is: 'only-finalizer', object, finalizer: DESTROY_FINALIZER },
    forceKinds: forces(target) ? forcibleKinds(reader) : undefined,
  };
  // An interrupted hypershift may have left its finalizer on any platform.
  const held = finalizer || root.finalizers.includes(DESTROY_FINALIZER);
  return [
    ...(finalizer || annotations ? [guardStep(root, { finalizer, annotations })] : []),
    wait,
    ...(held ? [releaseStep(root, [DESTROY_FINALIZER])] : []),
  ];
}

function notesOn(target: HypershiftTarget, root: Item, lingers: boolean, { specFlags }: Inputs): string[] {
  const unheld = hasCloud(target.platform) && root.deletionTimestamp && !root.finalizers.includes(DESTROY_FINALIZER);
  const notes = [
    unheld &&
      `${describe(root)} was already terminating, so it may disappear before its cloud resources are deleted. To start again after that, add ${specFlags.join(' ')}`,
    lingers && `${describe(root)} stays terminating after the run, for as long as ${GRACE_ANNOTATION} says`,
    target.force && !forces(target) && `--force does nothing on ${target.platform}, which has no teardown`,
    !target.destroyCloudResources &&
      root.annotations[CLEANUP_ANNOTATION] === 'true' &&
      `${describe(root)} already has ${CLEANUP_ANNOTATION}, which --destroy-cloud-resources=false does not remove`,
  ];
  return notes.filter((note) => typeof note === 'string');
}

async function firstScope(target: HypershiftTarget, context: TargetContext, root: Item | undefined): Promise<Scope> {
  const name = { ...HOSTED_CLUSTER, namespace: target.namespace, name: target.name };
  if (root) checkPlatform(root, target);
  // hypershift asks for no infra ID on gcp alone.
  if (!root && !target.infraId && target.platform === 'gcp') return { members: [], absent: [name] };

  const inputs = new Inputs(target, root);
  const infraId = inputs.infraId();
  const lingers = !hasTeardown(target) && !!root?.annotations[GRACE_ANNOTATION];
  const memory: Memory = { infraId, uid: root?.uid ?? '', lingers };
  const members = await membersOf(target, context, memory, root);
  const cleanup = cleanupOf(inputs, target, root?.body?.spec, infraId);
  const scope = { members, memory, live: true, cleanups: cleanup && [cleanup] };
  if (!root) {
    const emptyNote = `Nothing was found: no ${describe(name)}, and nothing of infra ID ${infraId}. Unless it was destroyed earlier, check --name, --namespace, --infra-id and the credentials`;
    return { ...scope, absent: [name], emptyNote };
  }
  return {
    ...scope,
    steps: stepsOf(target, context, root, lingers),
    notes: [...inputs.notes, ...notesOn(target, root, lingers, inputs)],
    stuckHint: {
      cause: 'hypershift-operator',
      message: `the HyperShift operator removes the machines and namespace ${controlPlaneNamespace(root)} before it removes its finalizer from ${describe(root)}`,
      fix: `See its log, and what is left in that namespace.${hasTeardown(target) && !target.force ? ' To continue without it, cancel this run and repeat the command with --force.' : ''}`,
    },
  };
}

export const hypershift: TargetPlanner<HypershiftTarget> = async (target, context) => {
  const { reader, request, namespace, previous } = context;
  if (request.cascade !== 'background') {
    throw new InputError(
      '--cascade cannot be used with hypershift: the operator decides what is deleted with a HostedCluster',
    );
  }
  const found = await reader.get({ ...HOSTED_CLUSTER, namespace, name: target.name });
  if (!previous) return firstScope(target, context, found);
  const memory = previous.memory as Memory;
  const root = found?.uid === memory.uid ? found : undefined;
  // Planned node pools may outlive the root. If a new root has its name, they belong to that one.
  const pools = found ? [] : await nodePools(reader, target);
  const planned = pools.filter(({ item }) => previous.objects.some(({ uid }) => uid === item.uid));
  return { members: [...(await membersOf(target, context, memory, root)), ...planned] };
};
