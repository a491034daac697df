import { type Context, catalogServiceId, wrongAccount } from './account.ts';
import { allPages } from './clients.ts';
import { unlessGone } from './errors.ts';
import { listInstances } from './instances.ts';
import { detailOf, flatMapEach, type Stage } from './stage.ts';
import { regionLoadBalancers } from './vpc.ts';

type Zone = { crn: string; zone: string };
interface DnsRecord {
  id: string;
  name: string;
  type: string;
  content: string;
}

const canonical = (domain: string): string => domain.toLowerCase().replace(/\.$/, '');

function list<T>({ rest, urls }: Context, action: string, path: string[], name?: string): Promise<T[]> {
  let read = 0;
  return allPages(async (page: number = 1) => {
    type Page = { result: T[]; result_info: { total_count: number } };
    const { result, result_info } = await rest<Page>(action, urls.cis, { path, query: { name, page, per_page: 50 } });
    read += result.length;
    return { items: result, next: result.length > 0 && read < result_info.total_count ? page + 1 : undefined };
  });
}

async function findZones(context: Context): Promise<Zone[]> {
  const { cisCrn, cisZoneId, baseDomain } = context.scope;
  if (cisCrn && cisZoneId) return [{ crn: cisCrn, zone: cisZoneId }];
  const instances = cisCrn
    ? [{ crn: cisCrn }]
    : await listInstances(context, { resourceId: await catalogServiceId(context, 'internet-svcs') });
  const zones = await flatMapEach(instances, async ({ crn }) =>
    (await list<{ id: string; name: string }>(context, 'list CIS zones', [crn, 'zones']))
      .filter(({ name }) => canonical(name) === canonical(baseDomain))
      .map(({ id }) => ({ crn, zone: id })),
  );
  if (zones.length === 0) {
    throw wrongAccount(`Account ${context.accountId} shows no CIS zone for ${baseDomain}.`, '--base-domain');
  }
  return zones;
}

export const dnsRecords: Stage = {
  name: 'dns-records',
  after: [],
  async discover(context) {
    const { name, baseDomain, vpcRegion } = context.scope;
    const wildcard = canonical(`*.apps.${name}.${baseDomain}`);
    const records = await flatMapEach(await findZones(context), async (detail) => {
      const path = [detail.crn, 'zones', detail.zone, 'dns_records'];
      const listed = (await unlessGone(list<DnsRecord>(context, 'list DNS records', path, wildcard))) ?? [];
      return listed
        .filter((record) => canonical(record.name) === wildcard && record.type === 'CNAME')
        .map(({ id, content }) => ({ id, target: canonical(content), detail }));
    });
    if (records.length === 0) return [];

    // The name lacks the infra ID, so the target decides whose record it is.
    const balancers = await regionLoadBalancers(context);
    return records.flatMap(({ id, target, detail }) => {
      const balancer = balancers.find(({ hostname }) => canonical(hostname) === target);
      const dangling = !balancer && target.endsWith(`-${vpcRegion}.lb.appdomain.cloud`);
      if (!balancer?.own && !dangling) return [];
      const what = balancer
        ? `the cluster's load balancer ${balancer.name}`
        : `${target}, a load balancer that is gone`;
      return { type: 'dns-record', id, evidence: `${wildcard} points to ${what}`, detail };
    });
  },
  async remove({ rest, urls }, record) {
    const path = [detailOf(record, 'crn'), 'zones', detailOf(record, 'zone'), 'dns_records', record.id];
    await rest('delete a DNS record', urls.cis, { method: 'DELETE', path });
  },
};
