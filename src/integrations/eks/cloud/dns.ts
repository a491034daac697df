import type { ResourceRecordSet } from '@aws-sdk/client-route-53';
import { unlessGone } from '../../../clouds/aws/errors.ts';
import { type Candidate, isToDelete, type ResourceKind, type Verdict } from '../../../clouds/aws/kind.ts';
import { collect } from '../../../clouds/aws/lists.ts';
import {
  ADDRESS_TYPES,
  earlierEvidence,
  recordCandidate,
  recordId,
  records,
} from '../../../clouds/aws/resources/records.ts';
import { listRecords, plainName, targetOf, zoneId } from '../../../clouds/aws/resources/route53.ts';
import { tryEach } from '../../../clouds/batch.ts';
import { unproven } from '../../../clouds/spared.ts';
import type { CloudResource } from '../../../model/cloud.ts';
import type { EksScope, ExternalDns } from './scope.ts';

/** Any number of clusters may run external-dns with this owner ID. */
const DEFAULT_OWNER = 'default';
const TYPE_TEMPLATE = '%{record_type}';

/** The names under which the various versions of external-dns store who owns a record. */
function ownershipNames(record: ResourceRecordSet, { txtPrefix = '', txtSuffix = '' }: Partial<ExternalDns>): string[] {
  const [label, ...domain] = plainName(record.Name).split('.');
  const pattern = [txtPrefix, txtSuffix].map((affix) => affix.toLowerCase());
  const hasTemplate = pattern.some((affix) => affix.includes(TYPE_TEMPLATE));
  // Old versions name no type, and most take an alias for a CNAME.
  const types = ['', record.Type?.toLowerCase() ?? '', ...(record.AliasTarget ? ['cname'] : [])];
  return types.map((type) => {
    const [prefix, suffix] = pattern.map((affix) => affix.replaceAll(TYPE_TEMPLATE, type));
    return [`${prefix}${type && !hasTemplate ? `${type}-` : ''}${label}${suffix}`, ...domain].join('.');
  });
}

/** A TXT record with any other value beside that of external-dns is not external-dns's alone. */
function ownerIn({ Type, ResourceRecords = [] }: ResourceRecordSet): string | undefined {
  if (Type !== 'TXT' || ResourceRecords.length !== 1) return undefined;
  const fields = ResourceRecords[0]?.Value?.replaceAll('"', '').split(',') ?? [];
  const key = 'external-dns/owner=';
  return fields.includes('heritage=external-dns')
    ? fields.find((field) => field.startsWith(key))?.slice(key.length)
    : undefined;
}

/** @param owners The owner IDs in the record's TXT records. */
function judgeRecord(scope: EksScope, record: ResourceRecordSet, owners: string[], hosts: Set<string>): Verdict {
  const target = targetOf(record);
  const instance = scope.recorded?.externalDns.find(({ ownerId }) => owners.includes(ownerId));
  const doubted = (match: string, doubt: string) =>
    unproven(plainName(record.Name), scope.alsoDelete ?? [], match, doubt);
  if (!hosts.has(target)) {
    if (!instance || instance.ownerId === DEFAULT_OWNER) return { evidence: undefined };
    return doubted(`external-dns owner ${instance.ownerId}`, `it points at ${target}, which the run does not delete`);
  }
  const match = `it points at the cluster's load balancer ${target}`;
  if (!instance || owners.some((owner) => owner !== instance.ownerId)) {
    return doubted(match, "nothing shows that the cluster's external-dns created it");
  }
  if (instance.policy !== 'sync')
    return doubted(match, `external-dns keeps records under its policy ${instance.policy}`);
  return { evidence: `${match}, and has the external-dns owner ${instance.ownerId}` };
}

function judgeZone(
  scope: EksScope,
  zone: string,
  all: ResourceRecordSet[],
  hosts: Set<string>,
  known: CloudResource[],
): Candidate[] {
  const keyOf = (name: string, { SetIdentifier = '' }: ResourceRecordSet) => `${name} ${SetIdentifier}`;
  const txtByKey = new Map(all.filter(ownerIn).map((txt) => [keyOf(plainName(txt.Name), txt), txt]));
  const namings = scope.recorded?.externalDns.length ? scope.recorded.externalDns : [{}];
  const covered = new Map<ResourceRecordSet, Candidate[]>([...txtByKey.values()].map((txt) => [txt, []]));

  const others = all
    .filter((record) => !covered.has(record))
    .map((record) => {
      const names = new Set(namings.flatMap((naming) => ownershipNames(record, naming)));
      const txts = [...names].flatMap((name) => txtByKey.get(keyOf(name, record)) ?? []);
      const owners = txts.flatMap((txt) => ownerIn(txt) ?? []);
      const isAddress = ADDRESS_TYPES.includes(record.Type ?? '');
      const verdict = isAddress ? judgeRecord(scope, record, owners, hosts) : { evidence: undefined };
      // The run may have deleted the TXT records already.
      const evidence = verdict.staysBecause && owners.length === 0 && earlierEvidence(zone, record, known);
      const candidate = recordCandidate(zone, record, evidence ? { evidence } : verdict);
      if (isAddress) for (const txt of txts) covered.get(txt)?.push(candidate);
      return candidate;
    });

  const txts = [...covered].map(([txt, owned]) => {
    if (owned.length === 0) return recordCandidate(zone, txt, { evidence: earlierEvidence(zone, txt, known) });
    const evidence = owned.every(isToDelete) ? `external-dns's record of who owns ${owned[0]?.id}` : undefined;
    return recordCandidate(zone, txt, { evidence });
  });
  return [...others, ...txts];
}

/** The host names of the load balancers that the run deletes, and of those that the cluster has deleted itself. */
function hostsOf({ recorded }: EksScope, balancers: Candidate[], known: CloudResource[]): Set<string> {
  const hosts = new Set([
    ...(recorded?.loadBalancerHosts ?? []).map((host) => plainName(host)).filter((host) => host.includes('.elb.')),
    ...[...known, ...balancers].flatMap(({ detail }) => detail?.host || []),
  ]);
  for (const balancer of balancers) if (!isToDelete(balancer)) hosts.delete(balancer.detail?.host ?? '');
  return hosts;
}

/** Records have no tags, and Route 53 is global, so a record must both point at the cluster and name it as its owner. */
export const clusterRecords = (scope: EksScope, balancerKinds: ResourceKind[]): ResourceKind => ({
  ...records,
  async find(account, context, known) {
    const { route53 } = account;
    const hosts = hostsOf(scope, await tryEach(balancerKinds, (kind) => kind.find(account, context, known)), known);
    if (hosts.size === 0 && !scope.recorded?.externalDns.length) return [];
    const zones = await collect(route53.paginateListHostedZones({}), (page) => page.HostedZones);
    // The records of a zone that an AWS service manages cannot be changed.
    const ids = zones.filter(({ LinkedService }) => !LinkedService).map(({ Id }) => zoneId(Id));
    return tryEach(ids, async (zone) =>
      judgeZone(scope, zone, (await unlessGone(listRecords(route53, zone))) ?? [], hosts, known),
    );
  },
  findExisting: ({ route53 }, resources) =>
    tryEach([...new Set(resources.map(({ detail }) => detail?.zone ?? ''))], async (zone) =>
      ((await unlessGone(listRecords(route53, zone))) ?? []).map((record) => recordId(zone, record)),
    ),
});
