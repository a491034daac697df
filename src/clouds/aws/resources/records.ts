import type { ResourceRecordSet } from '@aws-sdk/client-route-53';
import type { CloudResource } from '../../../model/cloud.ts';
import { tryEach } from '../../batch.ts';
import { unlessGone } from '../errors.ts';
import { bothAccounts, type Candidate, type Context, type ResourceKind, type Verdict } from '../kind.ts';
import { deleteRecords, listRecords, plainName, targetOf, zoneId, zonesNamed } from './route53.ts';

const TYPE = 'route53:record';
/** An alias is an A record, with an AAAA record beside it for dual stack. In GovCloud it is a CNAME instead. */
export const ADDRESS_TYPES = ['A', 'AAAA', 'CNAME'];

export const recordId = (zone: string, { Name, Type, SetIdentifier }: ResourceRecordSet): string =>
  [zone, plainName(Name), Type !== 'A' && Type, SetIdentifier].filter(Boolean).join('/');

/** The proof, such as a load balancer, may be deleted first. It holds for as long as the target is the same. */
export function earlierEvidence(zone: string, record: ResourceRecordSet, known: CloudResource[]): string | undefined {
  const [id, target] = [recordId(zone, record), targetOf(record)];
  return known.find((other) => other.type === TYPE && other.id === id && other.detail?.target === target)?.evidence;
}

export const recordCandidate = (zone: string, record: ResourceRecordSet, verdict: Verdict): Candidate => ({
  id: recordId(zone, record),
  ...verdict,
  // The delete sends this exact record back, so it fails if someone has changed the record since.
  detail: { zone, target: targetOf(record), record: JSON.stringify(record) },
});

/** All of the kind but its search. */
export const records: Omit<ResourceKind, 'find'> = {
  type: TYPE,
  accounts: bothAccounts,
  remove: ({ route53 }, { detail: { zone = '', record = '' } = {} }) =>
    deleteRecords(route53, zone, [JSON.parse(record)]),
};

export interface PublicRecords {
  /** Both names are in the form that `plainName` returns. */
  zoneName: string;
  name: string;
  /** Records have no tags, so what one points at decides whether it belongs to the cluster. */
  judge(target: string, context: Context, known: CloudResource[]): Promise<Verdict>;
}

/** The address records with one name, in every public zone that has the given name. */
export const publicRecords = ({ zoneName, name, judge }: PublicRecords): ResourceKind => ({
  ...records,
  async find({ route53 }, context, known) {
    const zones = await zonesNamed(route53, zoneName);
    const publicIds = zones.filter(({ Config }) => !Config?.PrivateZone).map(({ Id }) => zoneId(Id));
    return tryEach(publicIds, async (zone) => {
      const named = (await unlessGone(listRecords(route53, zone, name))) ?? [];
      const addresses = named.filter(({ Type = '' }) => ADDRESS_TYPES.includes(Type));
      return tryEach(addresses, async (record) => {
        const evidence = earlierEvidence(zone, record, known);
        const verdict = await judge(targetOf(record), context, known);
        return recordCandidate(zone, record, verdict.staysBecause && evidence ? { evidence } : verdict);
      });
    });
  },
});
