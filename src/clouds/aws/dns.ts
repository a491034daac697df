import type { ResourceRecordSet, Route53 } from '@aws-sdk/client-route-53';
import type { CloudResource } from '../../model/cloud.ts';
import { filterEach, tryEach } from '../batch.ts';
import { unlessGone } from './errors.ts';
import { type Context, inBoth, type Kind } from './kind.ts';
import { allLoadBalancers } from './load-balancers.ts';
import type { Tags } from './ownership.ts';
import { deleteRecords, listRecords, plainName, zoneId, zonesNamed, zonesOfVpc } from './route53.ts';
import type { AwsScope } from './scope.ts';

function clusterDomain({ name, baseDomain, baseDomainPrefix }: AwsScope): string {
  return plainName(baseDomainPrefix === 'none' ? baseDomain : `${baseDomainPrefix || name}.${baseDomain}`);
}

/** Undefined if the zone is gone, or an AWS service manages it. `users` are its VPCs. */
async function readZone(
  route53: Route53,
  id: string,
): Promise<{ name: string; tags: Tags; users: string[] } | undefined> {
  const [zone, tagging] = await Promise.all([
    unlessGone(route53.getHostedZone({ Id: id })),
    unlessGone(route53.listTagsForResource({ ResourceType: 'hostedzone', ResourceId: id })),
  ]);
  if (!zone || !tagging || zone.HostedZone?.LinkedService) return undefined;
  const users = (zone.VPCs ?? []).map(({ VPCId = '' }) => VPCId);
  return { name: plainName(zone.HostedZone?.Name), tags: tagging.ResourceTagSet?.Tags, users };
}

const privateZonesNamed = async (route53: Route53, name: string): Promise<string[]> =>
  (await zonesNamed(route53, name)).filter(({ Config }) => Config?.PrivateZone).map(({ Id }) => zoneId(Id));

/** Each cluster has a private zone of its domain, so one that is not this cluster's shows another of the same name. */
async function namesakeExists({ scope, owns, dns }: Context, known: CloudResource[]): Promise<boolean> {
  const [vpcIds, ids] = await Promise.all([
    owns.vpcIdsEver(known),
    privateZonesNamed(dns.route53, clusterDomain(scope)),
  ]);
  const zones = await Promise.all(ids.map((id) => readZone(dns.route53, id)));
  return zones.some((zone) => zone && !owns.byTag(zone.tags) && !zone.users.some((vpcId) => vpcIds.includes(vpcId)));
}

/** A record has no tags, and a namesake cluster has the same one. Where it points tells them apart. */
async function wildcardEvidence(
  record: ResourceRecordSet,
  context: Context,
  known: CloudResource[],
): Promise<string | undefined> {
  const { region, baseDomainPrefix } = context.scope;
  const named = "the cluster's ingress name";
  if (!record.AliasTarget) {
    // Without a prefix, nothing in the name is this cluster's own.
    return baseDomainPrefix === 'none' || (await namesakeExists(context, known)) ? undefined : named;
  }
  const target = plainName(record.AliasTarget.DNSName).replace(/^dualstack\./, '');
  const live = (await allLoadBalancers(context, known)).find(({ dnsName }) => plainName(dnsName) === target);
  if (live) return live.evidence && `${named}, pointing at its load balancer ${live.id}`;
  const labels = target.split('.');
  const wasHere = labels.includes('elb') && labels.includes(region);
  return wasHere ? `${named}, pointing at a load balancer that is gone from ${region}` : undefined;
}

export const wildcardRecords: Kind = {
  type: 'route53:record',
  accounts: ({ dns }) => [dns],
  async find({ route53 }, context, known) {
    const name = `*.apps.${clusterDomain(context.scope)}`;
    const zones = await zonesNamed(route53, plainName(context.scope.baseDomain));
    const publicIds = zones.filter(({ Config }) => !Config?.PrivateZone).map(({ Id }) => zoneId(Id));
    return tryEach(publicIds, async (zone) =>
      tryEach((await unlessGone(listRecords(route53, zone, name))) ?? [], async (record) => ({
        id: [zone, name, record.SetIdentifier].filter(Boolean).join('/'),
        evidence: await wildcardEvidence(record, context, known),
        // What was judged is what is sent back, so a record that has been repointed since is not deleted.
        detail: { zone, record: JSON.stringify(record) },
      })),
    );
  },
  remove: ({ route53 }, { detail: { zone = '', record = '' } = {} }) =>
    deleteRecords(route53, zone, [JSON.parse(record)]),
};

export const privateZones: Kind = {
  type: 'route53:hosted-zone',
  accounts: inBoth,
  async find(account, { scope, owns, network, dns }, known) {
    const { route53 } = account;
    const names = [clusterDomain(scope), plainName(`${scope.name}.hypershift.local`)];
    const [vpcIds, named, associated] = await Promise.all([
      owns.vpcIdsEver(known),
      tryEach(account === dns ? names : [], (name) => privateZonesNamed(route53, name)),
      owns.vpcIds().then((ids) => tryEach(ids, (id) => zonesOfVpc(network.route53, id, scope.region))),
    ]);
    const candidates = new Set([
      ...named,
      ...associated.filter(({ Owner }) => Owner?.OwningAccount === account.id).map((z) => zoneId(z.HostedZoneId)),
    ]);
    return tryEach([...candidates], async (id) => {
      const zone = await readZone(route53, id);
      if (!zone) return [];
      const { name, tags, users } = zone;
      const onlyOurs = names.includes(name) && users.length > 0 && users.every((vpcId) => vpcIds.includes(vpcId));
      const byName = onlyOurs ? `named ${name}, and associated only with ${users.join(', ')}` : undefined;
      return { id, evidence: owns.byTagOr(tags, byName), detail: { name } };
    });
  },
  lookUp: ({ route53 }, ids) => filterEach(ids, (Id) => unlessGone(route53.getHostedZone({ Id }))),
  async remove({ route53 }, { id, detail }) {
    const builtIn = ({ Name, Type }: ResourceRecordSet) =>
      (Type === 'NS' || Type === 'SOA') && plainName(Name) === detail?.name;
    const records = (await listRecords(route53, id)).filter((record) => !builtIn(record));
    await deleteRecords(route53, id, records);
    await route53.deleteHostedZone({ Id: id });
  },
};
