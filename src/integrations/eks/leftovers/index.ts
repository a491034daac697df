import pMap from 'p-map';
import { Clients, type KeySource } from '../../../clouds/aws/clients.ts';
import { Credentials } from '../../../clouds/aws/credentials.ts';
import { DeniedReads } from '../../../clouds/aws/denied-reads.ts';
import { Ownership } from '../../../clouds/aws/ownership.ts';
import { Region } from '../../../clouds/aws/region.ts';
import { rememberAnswers } from '../../../clouds/aws/remember.ts';
import type { CloudAccess } from '../../../clouds/cleanup.ts';
import { noteCloudSecrets } from '../../../clouds/secrets.ts';
import { toMs } from '../../../model/duration.ts';
import { InputError, messageOf } from '../../../model/errors.ts';
import { parseFrom } from '../../../model/input.ts';
import type { ClusterInRegion, LeftoverQuery } from '../../../model/leftovers.ts';
import type { LeftoverFinder } from '../../../targets/descriptor.ts';
import { ownershipRule } from '../cloud/tags.ts';
import { type Findings, noFindings, type Settings, surveyRegion } from './region.ts';

/** AWS throttles each region by itself. */
const REGIONS_AT_ONCE = 6;
const CALLS_PER_REGION = 16;

/** The region to search, or with `allRegions` the one to ask for the others. */
function firstRegion({ region, allRegions }: LeftoverQuery, env: CloudAccess['env']): string {
  const chosen = region ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || (allRegions ? 'us-east-1' : undefined));
  if (chosen === undefined) throw new InputError('give --region or --all-regions, or set AWS_REGION');
  return parseFrom('region', Region, chosen);
}

async function searchRegion(region: string, clients: Clients, keys: KeySource, settings: Settings): Promise<Findings> {
  try {
    const account = await clients.account(keys);
    rememberAnswers(account);
    const accounts = { cluster: account, network: account, dns: account };
    const ownership = new Ownership(ownershipRule(), account.ec2);
    // No read is optional, so each denial is reported.
    const deniedReads = new DeniedReads([]);
    return await surveyRegion({ region, ownership, deniedReads, namedByUser: [], ...accounts }, settings);
  } catch (error) {
    return { ...noFindings(), failures: [{ region, message: messageOf(error) }] };
  } finally {
    clients.close();
  }
}

const inOrder = <Cluster extends ClusterInRegion>(clusters: Cluster[]): Cluster[] =>
  clusters.sort((a, b) => a.region.localeCompare(b.region) || a.name.localeCompare(b.name));

export const findLeftovers: LeftoverFinder = async (query, { env, files }, signal) => {
  const first = firstRegion(query, env);
  await noteCloudSecrets({ env, files });
  const now = Date.now();
  const cutoff = query.olderThan && new Date(now - toMs(query.olderThan)).toISOString();
  const clientsIn = (region: string) => new Clients(region, env, signal, CALLS_PER_REGION);
  const clients = clientsIn(first);
  try {
    const access = { env, files, readSecret: async () => undefined };
    const { id, keys, ec2 } = await clients.account(
      new Credentials({ region: first }, access, clients, signal).cluster(),
    );
    // EC2 lists the regions that the account has enabled.
    const regions = query.allRegions
      ? ((await ec2.describeRegions({})).Regions ?? []).map(({ RegionName }) => Region.parse(RegionName)).sort()
      : [first];
    const settings = { cutoff, creds: files['aws-creds'] };
    const all = await pMap(regions, (region) => searchRegion(region, clientsIn(region), keys, settings), {
      concurrency: REGIONS_AT_ONCE,
    });
    signal.throwIfAborted();
    const failures = all.flatMap((each) => each.failures);
    return {
      cloud: query.cloud,
      account: id,
      regions,
      checkedAt: new Date(now).toISOString(),
      complete: failures.length === 0,
      failures,
      dead: inOrder(all.flatMap(({ dead }) => dead)),
      uncertain: inOrder(all.flatMap(({ uncertain }) => uncertain)),
      unattributed: all.flatMap(({ unattributed }) => unattributed),
      live: inOrder(all.flatMap(({ live }) => live)),
      recent: inOrder(all.flatMap(({ recent }) => recent)),
    };
  } finally {
    clients.close();
  }
};
