import { clusterNamesOf } from '../../kube/cluster-names.ts';
import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { BlockedError, InputError } from '../../model/errors.ts';
import { fixFor, fixWithCommand } from '../../model/fix.ts';
import { describe, describeSome, type Ref } from '../../model/ref.ts';
import { type PlannedEvent, TIER } from '../../model/steps.ts';
import { address, count, quote } from '../../model/text.ts';
import { findRoot, holdSteps, operatorHint, rootMembers, splitKind } from '../../planning/targets/roots.ts';
import type { Member, TargetContext, TargetPlanner } from '../../planning/targets/scope.ts';
import { select } from '../../planning/targets/select.ts';
import { isMandatory, type KymaModuleTarget, ROOTS } from './schema.ts';

const { group, kinds: rootKinds } = ROOTS;
const MANDATORY = `${group}/mandatory-module`;
const FINALIZER = MANDATORY;
const MODULE_NAME = `${group}/module-name`;
const COMPONENT_NAME = `${group}/ocm-component-name`;
const SKIP = `${group}/skip-reconciliation`;
const MANIFESTS_TIER = TIER.root + 1;

/** A ModuleReleaseMeta stands for a module, and a ModuleTemplate for one version of an OCM component. */
type Module = { name: string; version?: string };
/** `module` is null for a root that is no longer mandatory. `delegated`: lifecycle-manager deletes the Manifests. */
type Memory = { root: Ref; module: Module | null; delegated: boolean };

const isText = (value: unknown): value is string => typeof value === 'string' && value.trim() !== '';
const bare = (version: unknown): string => String(version).replace(/^v/, '');

async function findModule(
  { reader, namespace }: TargetContext,
  kinds: string[],
  name: string,
): Promise<Item | undefined> {
  if (!kinds.some((kind) => reader.catalog.find({ group, kind })))
    throw new InputError(`the cluster has no kind ${kinds.join(' or ')} in ${group}: is this a Kyma control plane?`);
  const found = await Promise.all(kinds.map((kind) => reader.get({ group, kind, namespace, name })));
  const items = found.filter((item) => item !== undefined);
  const mandatory = items.filter(isMandatory);
  if (mandatory.length < 2) return mandatory[0] ?? items[0];
  throw new InputError(`"${name}" may mean modulereleasemeta/${name} or moduletemplate/${name}: name one`);
}

function moduleOf(root: Item, takeOver: boolean | undefined): Module | null {
  const spec = root.body?.spec;
  if (!isMandatory(root)) {
    // lifecycle-manager ignores such a root, so nobody else would ever remove its finalizer.
    const stranded = !!root.deletionTimestamp && root.finalizers.includes(FINALIZER);
    if (stranded && takeOver) return null;
    throw new BlockedError({
      cause: 'not-mandatory',
      message: `${describe(root)} is not a mandatory module`,
      ...(stranded
        ? { fix: '--take-over removes the finalizer that holds it, and deletes no Manifest.' }
        : fixWithCommand(
            'Remove the module from each Kyma that lists it. To delete only this object',
            'winddown',
            `destroy ${address(root)}`,
          )),
    });
  }
  if (root.kind === 'ModuleReleaseMeta') return { name: spec.moduleName || root.name };
  // Schema v2 of an OCM descriptor has `component`, and v3alpha1 has `metadata`.
  const { name, version = spec.version } = spec.descriptor?.component ?? spec.descriptor?.metadata ?? {};
  if (isText(name) && isText(version)) return { name, version };
  throw new BlockedError({
    cause: 'malformed',
    message: `spec.descriptor of ${describe(root)} gives no component ${isText(name) ? 'version' : 'name'}, so its Manifests cannot be told from others`,
    fix: 'Set component.name and component.version in the descriptor.',
  });
}

/** `others` are those that lifecycle-manager may take for the root's, though they are not. */
async function manifestsOf(
  { reader }: TargetContext,
  root: Ref,
  { name, version }: Module,
): Promise<{ own: Item[]; others: Item[] }> {
  const everyOne = { kinds: [{ group, kind: 'Manifest' }], namespace: root.namespace, full: true };
  if (version === undefined) {
    const labelled = (value: string) => select(reader, { ...everyOne, labels: { [MODULE_NAME]: value } });
    return { own: await labelled(name), others: name === root.name ? [] : await labelled(root.name) };
  }
  const where = ({ annotations }: Item): boolean =>
    (annotations[COMPONENT_NAME] ?? annotations[`${group}/fqdn`]) === name;
  const all = await select(reader, { ...everyOne, labels: { [MANDATORY]: 'true' }, where });
  const isOwn = ({ body }: Item): boolean => bare(body?.spec?.version) === bare(version);
  return { own: all.filter(isOwn), others: all.filter((item) => !isOwn(item)) };
}

function refuseOthersAtRisk(root: Item, others: Item[]): void {
  const isTemplate = root.kind === 'ModuleTemplate';
  // A lifecycle-manager that writes this annotation deletes no Manifest for a template.
  const atRisk = others.filter((item) => !item.deletionTimestamp && !(isTemplate && item.annotations[COMPONENT_NAME]));
  if (atRisk.length === 0 || root.deletionTimestamp || !root.finalizers.includes(FINALIZER)) return;
  const takeOver = 'Stop lifecycle-manager and pass --take-over.';
  throw new BlockedError({
    cause: 'operator-deletes',
    message: isTemplate
      ? `a lifecycle-manager older than 1.4.0 would also uninstall other versions: ${describeSome(atRisk)}`
      : `lifecycle-manager selects by the name of ${describe(root)}, and would uninstall another module: ${describeSome(atRisk)}`,
    ...(isTemplate
      ? fixWithCommand(`${takeOver} From 1.4.0 on, this is safe`, 'winddown', `destroy ${address(root)}`)
      : { fix: takeOver }),
  });
}

function skippedHint(manifests: Item[], { reader }: TargetContext): Blocker | undefined {
  const skipped = manifests.filter(({ labels }) => labels[SKIP] === 'true');
  const [first] = skipped;
  if (!first) return undefined;
  const message = `lifecycle-manager never cleans up ${describeSome(skipped)}: labelled ${SKIP}=true`;
  // The hint is stored in the plan as text, so it names its cluster from the start.
  const fix = fixFor(
    fixWithCommand('', 'kubectl', `label ${address(first)} ${quote(`${SKIP}-`)}`),
    clusterNamesOf(reader.kube),
  );
  return { cause: 'skip-reconciliation', message, fix };
}

function eventsOf(object: Ref): PlannedEvent[] {
  const warning = { when: 'error', object, type: 'Warning' } as const;
  const reason = 'SettingMandatoryModuleTemplateFinalizerError';
  return [
    { ...warning, tier: TIER.guard, reason },
    { ...warning, tier: MANIFESTS_TIER, reason: 'DeletingMandatoryModuleManifestError' },
    { ...warning, tier: TIER.release, reason },
  ];
}

function remember(root: Item, ref: Ref, takeOver: boolean | undefined): Memory {
  const module = moduleOf(root, takeOver);
  // lifecycle-manager looks for a ModuleReleaseMeta's Manifests under the object's name, not the module's.
  const findsThem = root.kind === 'ModuleTemplate' || module?.name === root.name;
  return { root: ref, module, delegated: !takeOver && findsThem && root.finalizers.includes(FINALIZER) };
}

/** A mandatory module: its root first, which stops the installer, then its Manifest for each cluster. */
export const kymaModule: TargetPlanner<KymaModuleTarget> = async ({ name: given, takeOver }, context) => {
  const { kinds, name } = splitKind(given, rootKinds);
  const root = await findRoot(context, () => findModule(context, kinds, name));
  if (!root) return { members: [], absent: kinds.map((kind) => ({ group, kind, namespace: context.namespace, name })) };

  const earlier = context.previous?.memory as Memory;
  // Once the root's DELETE is accepted, no edit to it changes which Manifests go.
  const memory =
    root.item && !(earlier && root.item.deletionTimestamp) ? remember(root.item, root.ref, takeOver) : earlier;
  const { module, delegated } = memory;
  const { own, others } =
    module && !root.replaced ? await manifestsOf(context, root.ref, module) : { own: [], others: [] };
  if (root.item && !takeOver) refuseOthersAtRisk(root.item, others);

  const title = [module?.name, module?.version].filter(Boolean).join(' ');
  const clusterOf = (item: Item): string => item.labels[`${group}/kyma-name`] ?? item.owners[0]?.name ?? item.name;
  const uninstalled = own.map(
    (item): Member => ({
      item,
      via: 'dependent',
      reason: `installs ${title} on ${clusterOf(item)}`,
      tier: MANIFESTS_TIER,
      action: delegated ? 'await' : 'delete',
      // lifecycle-manager ignores keep markers.
      essential: delegated,
    }),
  );
  const spared = others.map((item): Member => ({ item, via: 'dependent', reason: `is not ${title}`, action: 'keep' }));
  const skipped = skippedHint(own, context);
  const reach = `Uninstalls ${title} from ${count(new Set(own.map(clusterOf)).size, 'cluster')}.`;
  return {
    members: [...rootMembers(root), ...uninstalled, ...spared],
    live: true,
    memory,
    steps: holdSteps(root, context, [FINALIZER], takeOver),
    events: eventsOf(root.ref),
    notes: [...(module ? [reach] : []), ...(skipped ? [`${skipped.message}.`] : [])],
    stuckHint: skipped ?? (takeOver ? undefined : operatorHint(root, 'lifecycle-manager')),
  };
};
