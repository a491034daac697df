import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { InputError } from '../../model/errors.ts';
import { reasonWithFlag } from '../../model/receipt-hints.ts';
import { describe, describeSome, type ObjectName } from '../../model/ref.ts';
import { type PlannedEvent, TIER } from '../../model/steps.ts';
import { findRoot, holdSteps, operatorHint, type Root, rootMembers, splitKind } from '../../planning/targets/roots.ts';
import type { Member, TargetContext, TargetPlanner } from '../../planning/targets/scope.ts';
import { referenceTo, select } from '../../planning/targets/select.ts';
import { type AppMeshTarget, ROOTS } from './schema.ts';

const { group, kinds: rootKinds } = ROOTS;
const finalizer = (name: string): string => `finalizers.appmesh.k8s.aws/${name}`;
const GATEWAY_FINALIZER = finalizer('virtualgateway-members');
/** These guard objects in AWS, which only the controller can delete. */
const AWS_FINALIZERS = [finalizer('aws-appmesh-resources'), finalizer('aws-cloudmap-resources')];

/** In the order of the controller's event. */
const MEMBER_KINDS = ['VirtualService', 'VirtualRouter', 'VirtualNode', 'VirtualGateway', 'GatewayRoute'];
/** What routes traffic goes before what receives it. */
const DELETION_ORDER = ['GatewayRoute', 'VirtualGateway', 'VirtualService', 'VirtualRouter', 'VirtualNode'];
const MEMBERS_TIER = TIER.root + 1;

const MESH = { kinds: MEMBER_KINDS, field: 'meshRef', finalizer: finalizer('mesh-members') };
const GATEWAY = { kinds: ['GatewayRoute'], field: 'virtualGatewayRef', finalizer: GATEWAY_FINALIZER };

function nameOf(given: string, context: TargetContext): ObjectName {
  const { kinds, name } = splitKind(given, rootKinds);
  const [kind = 'Mesh'] = kinds;
  if (!context.previous && !context.reader.catalog.find({ group, kind }))
    throw new InputError(`the cluster has no kind ${kind}.${group}: is App Mesh installed?`);
  return { group, kind, namespace: kind === 'Mesh' ? '' : context.namespace, name };
}

/** Such as `virtualService: 2, virtualNode: 1`. */
function countsOf(members: Item[]): string {
  const byKind = Map.groupBy(members, ({ kind }) => kind);
  return MEMBER_KINDS.filter((kind) => byKind.has(kind))
    .map((kind) => `${kind.charAt(0).toLowerCase()}${kind.slice(1)}: ${byKind.get(kind)?.length}`)
    .join(', ');
}

function toMember(item: Item, root: Root, { deleteMembers, takeOver }: AppMeshTarget): Member {
  // A member that stayed would be stranded: its own cleanup needs the root.
  const member = { item, via: 'dependent', reason: `member of ${describe(root.ref)}`, essential: true } as const;
  const dropFinalizers = takeOver && item.finalizers.includes(GATEWAY_FINALIZER) ? [GATEWAY_FINALIZER] : undefined;
  return deleteMembers || (dropFinalizers && item.deletionTimestamp)
    ? { ...member, tier: MEMBERS_TIER + DELETION_ORDER.indexOf(item.kind), dropFinalizers }
    : { ...member, tier: MEMBERS_TIER, action: 'await' };
}

function hintFor(root: Root, members: Item[], { deleteMembers, takeOver }: AppMeshTarget): Blocker | undefined {
  const standing = members.filter((item) => !item.deletionTimestamp);
  if (deleteMembers || standing.length === 0)
    return takeOver ? undefined : operatorHint(root, 'the App Mesh controller');
  return {
    cause: 'members',
    message: `${describe(root.ref)} waits for its members (${countsOf(members)}): ${describeSome(members, 20)}`,
    fix: `Delete them, or cancel the run and repeat the command with --delete-members${takeOver ? '' : ', and with --take-over if the App Mesh controller is gone'}.`,
  };
}

/** A Mesh or a VirtualGateway, which stays until nothing refers to it by name and UID. */
export const appmesh: TargetPlanner<AppMeshTarget> = async (target, context) => {
  const { reader } = context;
  const name = nameOf(target.name, context);
  const root = await findRoot(context, () => reader.get(name));
  if (!root) return { members: [], absent: [name] };

  const { kinds, field, finalizer: waiting } = name.kind === 'Mesh' ? MESH : GATEWAY;
  const referring = (some: string[]): Promise<Item[]> =>
    select(reader, {
      kinds: some.map((kind) => ({ group, kind })),
      namespace: '',
      full: true,
      where: ({ body }) => referenceTo(root.ref, body?.spec?.[field]) === 'uid',
    });
  const found = await referring(kinds);
  const members = found.map((item) => toMember(item, root, target));

  // The controller neither waits for BackendGroups nor deletes them.
  const backendGroups = name.kind === 'Mesh' ? await referring(['BackendGroup']) : [];
  const strays = backendGroups.map(
    (item): Member =>
      target.deleteMembers
        ? { item, via: 'dependent', reason: `refers to ${describe(root.ref)}`, tier: MEMBERS_TIER }
        : {
            item,
            via: 'dependent',
            ...reasonWithFlag('does not hold the Mesh', '--delete-members', 'deletes it'),
            action: 'keep',
          },
  );

  const pending: PlannedEvent = {
    tier: members.reduce<number>((first, { tier = first }) => Math.min(first, tier), TIER.release),
    when: 'start',
    object: root.ref,
    type: 'Warning',
    reason: 'PendingMembersDeletion',
    message: `objects that belong to this ${name.kind} must be deleted first. ${countsOf(found)}`,
  };
  const inAws = [root.item ?? [], found]
    .flat()
    .filter(({ finalizers }) => AWS_FINALIZERS.some((each) => finalizers.includes(each)));
  const awsNote = `A finalizer protects the AWS resources of ${describeSome(inAws)}. --take-over does not remove it, so the run will block; winddown force removes it, and leaves the object in AWS.`;
  return {
    members: [...rootMembers(root), ...members, ...strays],
    live: true,
    memory: { root: root.ref },
    steps: holdSteps(root, context, [waiting], target.takeOver),
    events: found.length > 0 ? [pending] : [],
    notes: target.takeOver && inAws.length > 0 ? [awsNote] : [],
    stuckHint: hintFor(root, found, target),
  };
};
