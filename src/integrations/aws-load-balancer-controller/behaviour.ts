import type { Item, Json } from '../../kube/item.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { type Decisions, itemsToDelete, type PlanContext, type RuleRefusal } from '../../planning/context.ts';
import type { Behaviour } from '../../planning/knowledge/behaviour.ts';
import { kindTest } from '../../planning/observe/kinds.ts';
import { CONFIGURATION, GATEWAY_FINALIZERS, PROTECTION, TRUE_VALUES } from './integration.ts';

const IN_USE = 'gateway.k8s.aws/loadbalancerconfigurations';
const isConfiguration = kindTest(CONFIGURATION);

const isProtecting = ({ finalizers, body }: Item): boolean =>
  finalizers.includes(IN_USE) &&
  !!body?.spec?.loadBalancerAttributes?.some(
    ({ key, value }: Json) => key === PROTECTION && TRUE_VALUES.includes(String(value).toLowerCase()),
  );

/** A Gateway's protection is in a configuration that it or its class names. Only a whole cluster is sure to have both. */
function refuse({ scope }: PlanContext, decisions: Decisions): RuleRefusal[] {
  const going = scope.wholeCluster ? itemsToDelete(decisions) : [];
  const gateways = going.filter(({ finalizers }) => finalizers.some((name) => GATEWAY_FINALIZERS.includes(name)));
  if (gateways.length === 0) return [];
  return going
    .filter((item) => isConfiguration(item) && isProtecting(item))
    .map((item) => ({
      cause: 'protected',
      about: [item, ...gateways],
      message: `${describe(item)} turns on deletion protection, so the AWS Load Balancer Controller would never let a Gateway that uses it go. Its Gateways are ${describeSome(gateways)}`,
      fix: `Set ${PROTECTION} to false in its spec.loadBalancerAttributes, or leave it and its Gateway with --keep.`,
    }));
}

export const awsLoadBalancerController: Behaviour = { refuse };
