import { codeOf } from '../../kube/errors.ts';
import type { Item } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import { BlockedError } from '../../model/errors.ts';
import { type Fix, fixWithCommand } from '../../model/fix.ts';
import { describe } from '../../model/ref.ts';
import { address, quote } from '../../model/text.ts';
import { hasCloud } from './cloud-scope.ts';
import { HOSTED_CLUSTER } from './names.ts';
import { HYPERSHIFT_PLATFORMS, type HypershiftTarget } from './schema.ts';

const platformOf = (cluster: Item): string => String(cluster.body?.spec?.platform?.type).toLowerCase();

function destroyFix(cluster: Item, lead = ''): Fix {
  const platform = HYPERSHIFT_PLATFORMS.find((each) => each === platformOf(cluster));
  const target = platform
    ? `hypershift ${platform} --name ${quote(cluster.name)} --namespace ${quote(cluster.namespace)}`
    : address(cluster);
  return fixWithCommand(lead, 'winddown', `destroy ${target}`);
}

export function checkPlatform(root: Item, { platform }: HypershiftTarget): void {
  if (platformOf(root) === platform) return;
  const message = `the platform of ${describe(root)} is ${root.body?.spec?.platform?.type}, not ${platform}`;
  throw new BlockedError({ cause: 'platform', message, ...destroyFix(root) });
}

/** The HostedClusters besides the root: in all namespaces, or in the target's if only that may be listed. */
export async function otherClusters(reader: Reader, namespace: string, root: Item | undefined): Promise<Item[]> {
  const visible = await reader.list(HOSTED_CLUSTER, { full: true }).catch((error: unknown) => {
    if (codeOf(error) !== 403) throw error;
    return reader.list(HOSTED_CLUSTER, { namespace, full: true });
  });
  return visible.filter(({ uid }) => uid !== root?.uid);
}

/** Cloud resources and Secrets are found by the infra ID alone, so they may be those of another cluster that has it. */
export function checkInfraIdUnshared(others: Item[], infraId: string, target: HypershiftTarget, root?: Item): void {
  const twin = others.find(
    (other) =>
      other.body?.spec?.infraID === infraId &&
      (other.namespace === target.namespace || (hasCloud(target.platform) && platformOf(other) === target.platform)) &&
      !(root && other.deletionTimestamp),
  );
  if (!twin) return;
  throw new BlockedError({
    cause: 'infra-id',
    message: `infra ID ${infraId} is in use by ${describe(twin)}, which is not the cluster being destroyed`,
    ...(root
      ? fixWithCommand('To delete both, first run', 'kubectl', `delete ${address(twin)} --wait=false`)
      : destroyFix(twin, 'If that is the cluster you mean, start again with')),
  });
}
