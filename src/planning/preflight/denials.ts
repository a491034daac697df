import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { fixWithCommand } from '../../model/fix.ts';
import type { Entry, ExecutionPlan } from '../../model/plan.ts';
import { describe, describeSome, groupOf, nameKey } from '../../model/ref.ts';
import { address } from '../../model/text.ts';
import { webhooksOf } from '../observe/backends.ts';
import type { Graph } from '../observe/graph.ts';
import { isContainer } from '../observe/kinds.ts';
import { ADMISSION_GROUP, type AdmissionConfig } from './admission-config.ts';
import type { Denial } from './rehearse.ts';

/** What a run does about the DELETEs that admission denies. */
export interface Verdicts {
  /** UIDs of the objects that are left to their Namespace or CRD. */
  leftToContainer: Set<string>;
  refusals: Blocker[];
  notes: string[];
}

const MOST_REFUSALS = 10;

const policyOf = ({ denier }: Denial, { items }: AdmissionConfig): Item | undefined =>
  denier && 'policy' in denier
    ? items.find(({ kind, name }) => kind === 'ValidatingAdmissionPolicy' && name === denier.policy)
    : undefined;

/** Only a policy can be read. One that looks at neither the caller nor the Namespace denies the controllers too. */
function deniesEveryone(denial: Denial, admission: AdmissionConfig): boolean {
  const policy = policyOf(denial, admission);
  return !!policy && !/userInfo|authorizer|namespaceObject/.test(JSON.stringify(policy.body?.spec));
}

/** Whether deleting `other` takes away the webhook, the policy, its binding or its parameters. */
function isSourceOf(denial: Denial, other: Entry, admission: AdmissionConfig, graph: Graph): boolean {
  const { denier } = denial;
  if (!denier) return false;
  if ('webhook' in denier) {
    const configuration = other.group === ADMISSION_GROUP ? graph.get(other.uid) : undefined;
    return !!configuration && webhooksOf(configuration).some(({ name }) => name === denier.webhook);
  }
  if (other.kind === 'ValidatingAdmissionPolicy') return other.name === denier.policy;
  if (other.kind === 'ValidatingAdmissionPolicyBinding') return other.name === denier.binding;
  const { apiVersion = '', kind } = policyOf(denial, admission)?.body?.spec?.paramKind ?? {};
  if (other.kind !== kind || other.group !== groupOf(apiVersion)) return false;
  const binding = admission.bindings.find(({ name }) => name === denier.binding);
  const { name, namespace, parameterNotFoundAction } = binding?.body?.spec?.paramRef ?? {};
  const inNamespace = !other.namespace || other.namespace === (namespace ?? denial.entry.namespace);
  return parameterNotFoundAction === 'Allow' && inNamespace && other.name === name;
}

/** A webhook that protects an object in use says what uses it. */
function isNamedIn({ denier, message, entry }: Denial, other: Entry): boolean {
  // A webhook that guards a Namespace or CRD while it has contents must not be got around by emptying it.
  if (!denier || !('webhook' in denier) || isContainer(entry)) return false;
  const reason = message.slice(message.lastIndexOf(denier.webhook) + denier.webhook.length).toLowerCase();
  const words = reason.split(/[^a-z0-9.-]+/).map((word) => word.replace(/\.+$/, ''));
  const namesKind = words.some((word) => [other.kind.toLowerCase(), other.resource].includes(word.split('.')[0] ?? ''));
  return namesKind && words.includes(other.name.toLowerCase());
}

function refusalOf(denials: Denial[]): Blocker[] {
  const [first, ...others] = denials;
  if (!first) return [];
  const likewise = others.length > 0 ? `. The same goes for ${describeSome(others.map(({ entry }) => entry))}` : '';
  const override = '--allow-denied begins anyway.';
  const fix = first.unreachable
    ? fixWithCommand(
        `Bring the webhook back. ${override} To see why it fails`,
        'winddown',
        `why ${address(first.entry)}`,
      )
    : { fix: `Meet the policy, or have its owner exempt the object. --keep leaves the object out. ${override}` };
  return [
    {
      cause: 'admission',
      message: first.message + likewise,
      ...fix,
      risk: 'With --allow-denied, everything before a denied object is deleted, and the run may then block.',
    },
  ];
}

/**
 * A denial refuses the run, unless an earlier wave removes its cause, or it may hold only for this caller at this
 * moment and a controller will delete the object.
 */
export function judgeDenials(
  denials: Denial[],
  { objects, request }: Pick<ExecutionPlan, 'objects' | 'request'>,
  graph: Graph,
  admission: AdmissionConfig,
): Verdicts {
  const toDelete = objects.filter(({ action }) => action !== 'keep');
  const containerNames = new Set(toDelete.filter(isContainer).map(nameKey));
  const byName = Map.groupBy(toDelete, ({ name }) => name.toLowerCase());
  const configuration = toDelete.filter(({ group }) => group === ADMISSION_GROUP);
  const parameters = admission.bindings.flatMap(({ body }) => byName.get(body?.spec?.paramRef?.name) ?? []);

  const isLifted = (denial: Denial): boolean => {
    const earlier = (other: Entry): boolean => other.wave < denial.entry.wave;
    const mentioned = denial.message.toLowerCase().match(/[a-z0-9]([a-z0-9.-]*[a-z0-9])?/g) ?? [];
    return (
      [...configuration, ...parameters].some(
        (other) => earlier(other) && isSourceOf(denial, other, admission, graph),
      ) || mentioned.some((word) => byName.get(word)?.some((other) => earlier(other) && isNamedIn(denial, other)))
    );
  };
  const isInNamespaceToDelete = ({ namespace }: Entry): boolean =>
    containerNames.has(nameKey({ group: '', kind: 'Namespace', namespace: '', name: namespace }));

  const verdictOn = (denial: Denial): 'lifted' | 'namespace' | 'controller' | 'outage' | 'refused' => {
    const { entry } = denial;
    if (isLifted(denial)) return 'lifted';
    // An outage may end, and blocks the object's own DELETE until then. It would not block a cascade or a Namespace's emptying.
    const wouldBeBypassed = isContainer(entry) || (entry.dataLoss && entry.action !== 'delete');
    if (denial.unreachable && !wouldBeBypassed) return 'outage';
    const isProtected = entry.dataLoss || isContainer(entry) || deniesEveryone(denial, admission);
    if (isProtected && !request.allowDenied) return 'refused';
    if (isInNamespaceToDelete(entry)) return 'namespace';
    return entry.action === 'delete' ? 'refused' : 'controller';
  };
  const {
    lifted = [],
    namespace = [],
    controller = [],
    outage = [],
    refused = [],
  } = Object.groupBy(denials, verdictOn);
  const noteOn = (some: Denial[], consequence: string): string[] =>
    some.length > 0
      ? [`Admission denies the DELETE of ${describeSome(some.map(({ entry }) => entry))}. ${consequence}`]
      : [];
  const bySource = Map.groupBy(refused, ({ denier, entry }) => JSON.stringify(denier ?? describe(entry)));

  return {
    leftToContainer: new Set(namespace.map(({ entry }) => entry.uid)),
    refusals: request.allowDenied ? [] : [...bySource.values()].slice(0, MOST_REFUSALS).flatMap(refusalOf),
    notes: [
      ...noteOn(lifted, 'An earlier wave deletes the cause of that.'),
      ...noteOn(namespace, 'Deleting the Namespace will remove what is left in it.'),
      ...noteOn(controller, 'The run will block if the controller that deletes them is denied too.'),
      ...noteOn(outage, 'A fail-closed webhook does not answer, and the run will wait for it.'),
      ...noteOn(request.allowDenied ? refused : [], 'The run will block there unless that changes.'),
    ],
  };
}
