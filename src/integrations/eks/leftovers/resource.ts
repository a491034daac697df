import type { Instance } from '@aws-sdk/client-ec2';
import type { Candidate } from '../../../clouds/aws/kind.ts';
import { tagValue } from '../../../clouds/aws/ownership.ts';
import type { LeftoverResource } from '../../../model/leftovers.ts';

export type Item = Candidate & { type: string; id: string };

export const itemsOf = (type: string, candidates: Candidate[]): Item[] =>
  candidates.flatMap(({ id, ...candidate }) => (id ? { ...candidate, type, id } : []));

const GIB = 2 ** 30;

/** Each service has a name of its own for these. Security groups, interfaces, target groups and VPCs have no time. */
const TIME_FIELDS = ['CreateTime', 'CreatedTime', 'CreateDate', 'CreatedAt', 'StartTime', 'LaunchTime', 'creationTime'];
const NAME_FIELDS = ['GroupName', 'RoleName', 'InstanceProfileName'];

/** The Kubernetes objects for which controllers create resources. */
const OBJECT_TAGS = [
  'kubernetes.io/created-for/pvc/name',
  'kubernetes.io/service-name',
  'service.k8s.aws/stack',
  'ingress.k8s.aws/stack',
];

export function describeItem({ type, id, source = {}, detail }: Item, evidence: string): LeftoverResource {
  const fields = source as Record<string, unknown>;
  const first = <Value>(names: string[]) => names.map((name) => fields[name]).find(Boolean) as Value | undefined;
  const tagged = [...OBJECT_TAGS, 'Name'].map((key) => tagValue(source.Tags, key)).find(Boolean);
  const time = first<Date | number>(TIME_FIELDS);
  const gibibytes = first<number>(['Size', 'VolumeSize']);
  return {
    type,
    id,
    name: tagged ?? (detail?.name || first<string>(NAME_FIELDS)),
    evidence,
    createdAt: time === undefined ? undefined : new Date(time).toISOString(),
    sizeBytes: gibibytes ? gibibytes * GIB : (fields.storedBytes as number | undefined),
  };
}

export const idsOfType = (items: Item[], type: string): string[] =>
  items.flatMap((item) => (item.type === type ? item.id : []));

export const isUp = ({ State }: Instance): boolean => State?.Name !== 'shutting-down';
