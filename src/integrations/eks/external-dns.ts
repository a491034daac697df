import type { Item, Json } from '../../kube/item.ts';
import { settingOf } from '../external-dns/settings.ts';
import type { ExternalDns } from './cloud/scope.ts';

const IMAGE = /(^|\/)external-dns([:@]|$)/;

function settingsOf(container: Json): ExternalDns[] {
  const values = ['provider', 'registry', 'txt-owner-id', 'policy', 'txt-prefix', 'txt-suffix'].map((flag) =>
    settingOf(container, flag),
  );
  // `envFrom` may set any of them, so a default cannot be assumed.
  const [provider, registry = 'txt', ownerId, policy, txtPrefix, txtSuffix] = values;
  const isUncertain = values.includes(null) || (container.envFrom?.length && !(ownerId && policy));
  const isDryRun = (container.args ?? []).includes('--dry-run');
  if (isUncertain || isDryRun || provider !== 'aws' || registry !== 'txt') return [];
  return [
    {
      ownerId: ownerId ?? 'default',
      policy: policy ?? 'sync',
      ...(txtPrefix && { txtPrefix }),
      ...(txtSuffix && { txtSuffix }),
    },
  ];
}

/** Those that write to Route 53 and mark their records. One whose settings cannot be read for certain is left out. */
export const externalDnsIn = (workloads: Item[]): ExternalDns[] =>
  workloads
    .flatMap(({ body }): Json[] => body?.spec?.template?.spec?.containers ?? [])
    .filter(({ image = '' }) => IMAGE.test(image))
    .flatMap(settingsOf);
