import { unlessGone } from '../../../../clouds/aws/errors.ts';
import type { Context, ResourceKind } from '../../../../clouds/aws/kind.ts';
import { privateZones } from '../../../../clouds/aws/resources/hosted-zones.ts';
import { loadBalancerAt } from '../../../../clouds/aws/resources/load-balancers.ts';
import { publicRecords } from '../../../../clouds/aws/resources/records.ts';
import { listRecords, plainName, targetOf } from '../../../../clouds/aws/resources/route53.ts';
import { tryEach } from '../../../../clouds/batch.ts';
import { unproven } from '../../../../clouds/spared.ts';
import type { CloudResource } from '../../../../model/cloud.ts';
import type { AwsScope } from './scope.ts';

const HAS_INGRESS_NAME = "the cluster's ingress name";

function clusterDomain({ name, baseDomain, baseDomainPrefix }: AwsScope): string {
  return plainName(baseDomainPrefix === 'none' ? baseDomain : `${baseDomainPrefix || name}.${baseDomain}`);
}

const wildcardName = (scope: AwsScope): string => `*.apps.${clusterDomain(scope)}`;

/** The ingress operator writes the same record to the cluster's private zone, which has proof of its own. */
async function privateWildcardTargets(scope: AwsScope, context: Context, known: CloudResource[]): Promise<string[]> {
  const zones = await privateZones([clusterDomain(scope)]).find(context.dns, context, known);
  return tryEach(zones, async ({ id, evidence, staysBecause }) => {
    if (!id || !evidence || staysBecause) return [];
    return ((await unlessGone(listRecords(context.dns.route53, id, wildcardName(scope)))) ?? []).map(targetOf);
  });
}

/** Another cluster with the same name would use the same record, so the record's target decides whose it is. */
export const ingressWildcardRecord = (scope: AwsScope): ResourceKind =>
  publicRecords({
    zoneName: plainName(scope.baseDomain),
    name: wildcardName(scope),
    async judge(target, context, known) {
      const balancer = await loadBalancerAt(target, context, known);
      if (balancer?.evidence) return { evidence: `${HAS_INGRESS_NAME}, pointing at its load balancer ${balancer.id}` };
      if (balancer) return { evidence: undefined };
      if ((await privateWildcardTargets(scope, context, known)).includes(target)) {
        return { evidence: `${HAS_INGRESS_NAME}, pointing at ${target} as in the cluster's private zone` };
      }
      const doubt = `it points at ${target}, which may belong to another cluster with this name`;
      return unproven(wildcardName(scope), context.namedByUser, HAS_INGRESS_NAME, doubt);
    },
  });

export const clusterPrivateZones = (scope: AwsScope): ResourceKind =>
  privateZones([clusterDomain(scope), plainName(`${scope.name}.hypershift.local`)]);
