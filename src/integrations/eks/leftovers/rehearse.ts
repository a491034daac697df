import type { Context, ResourceKind } from '../../../clouds/aws/kind.ts';
import { instanceProfiles } from '../../../clouds/aws/resources/iam.ts';
import { tryEach } from '../../../clouds/batch.ts';
import { cloudKey } from '../../../model/cloud.ts';
import type { DeadCluster, LeftoverResource } from '../../../model/leftovers.ts';
import { quote } from '../../../model/text.ts';
import { confirmCluster } from '../cloud/guards.ts';
import type { EksScope } from '../cloud/scope.ts';
import { stagesOf } from '../cloud/stages.ts';
import { claimsFor, ownershipRule } from '../cloud/tags.ts';
import { describeItem, type Item, itemsOf } from './resource.ts';

const NO_STAGE = 'winddown does not delete this resource';

/** What the teardown's own searches say, so that the report cannot disagree with the command that it suggests. */
async function sweep(
  scope: EksScope,
  context: Context,
  wanted = (_: ResourceKind) => true,
): Promise<Map<string, Item>> {
  const kinds = stagesOf(scope).flatMap((stage) => stage.kinds.filter(wanted));
  const found = await tryEach(kinds, async ({ type, find }) =>
    itemsOf(
      type,
      (await find(context.cluster, context, [])).filter(({ evidence }) => evidence),
    ),
  );
  return new Map(found.map((item) => [cloudKey(item), item]));
}

/** Works out what `winddown destroy eks` would do with a dead cluster's `items`, and what else it would find. */
export async function rehearse(name: string, items: Item[], regional: Context, creds?: string): Promise<DeadCluster> {
  const { region } = regional;
  const scope = { name, region };
  const context = { ...regional, ownership: regional.ownership.with(ownershipRule(name)) };
  const [plain, withData] = await Promise.all([
    sweep(scope, context),
    sweep({ ...scope, deleteVolumes: true, deleteLogs: true }, context, ({ data }) => Boolean(data)),
    confirmCluster(scope, context),
  ]);

  // A profile that stays may be a namesake's in another region, and what the cluster only shared is not its own.
  const isOthers = ({ type, source, staysBecause }: Item) =>
    staysBecause &&
    (type === instanceProfiles([]).type || claimsFor(name, source?.Tags).some(({ relation }) => relation === 'shared'));
  const all = new Map(
    [...items, ...[...plain.values()].filter((item) => !isOthers(item))].map((i) => [cloudKey(i), i]),
  );
  const flags = new Set<string>();
  const resources = [...all].map(([key, item]): LeftoverResource => {
    const resource = describeItem(item, item.evidence ?? '');
    const verdict = withData.get(key) ?? plain.get(key);
    if (!verdict || verdict.staysBecause) return { ...resource, staysBecause: verdict?.staysBecause ?? NO_STAGE };
    if (!plain.get(key)?.staysBecause) return { ...resource, deletedBy: 'command' };
    flags.add(item.type.startsWith('logs:') ? '--delete-logs' : '--delete-volumes');
    return { ...resource, deletedBy: 'commandWithData' };
  });

  const place = ['--region', region, '--leftovers-in', regional.cluster.id];
  const words = ['winddown', 'destroy', 'eks', name, ...place, ...(creds ? ['--aws-creds', creds] : [])];
  const command = words.map(quote).join(' ');
  return {
    name,
    region,
    resources,
    command: resources.some(({ deletedBy }) => deletedBy === 'command') ? command : undefined,
    commandWithData: flags.size > 0 ? [command, ...flags].join(' ') : undefined,
  };
}
