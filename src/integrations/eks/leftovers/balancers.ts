import { BlockList, isIP, isIPv4 } from 'node:net';
import type { NetworkInterface } from '@aws-sdk/client-ec2';
import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Account } from '../../../clouds/aws/clients.ts';
import { unlessGone } from '../../../clouds/aws/errors.ts';
import { collect, where, whereAny } from '../../../clouds/aws/lists.ts';
import { listInstances } from '../../../clouds/aws/resources/compute.ts';
import { listInterfaces } from '../../../clouds/aws/resources/interfaces.ts';
import { classicLoadBalancers } from '../../../clouds/aws/resources/load-balancers.ts';
import { tryEach } from '../../../clouds/batch.ts';
import { type Item, idsOfType, isUp } from './resource.ts';

/** With prefix delegation, a Pod's address lies in a range of its node's interface, and is not listed itself. */
export function holdsAnyAddress(interfaces: NetworkInterface[], addresses: string[]): boolean {
  const familyOf = (address: string) => (isIPv4(address) ? 'ipv4' : 'ipv6');
  const ranges = interfaces
    .filter(({ Status }) => Status === 'in-use')
    .flatMap(({ PrivateIpAddresses = [], Ipv6Addresses = [], Ipv4Prefixes = [], Ipv6Prefixes = [] }) => [
      ...PrivateIpAddresses.flatMap(({ PrivateIpAddress }) => PrivateIpAddress ?? []),
      ...Ipv6Addresses.flatMap(({ Ipv6Address }) => Ipv6Address ?? []),
      ...Ipv4Prefixes.flatMap(({ Ipv4Prefix }) => Ipv4Prefix ?? []),
      ...Ipv6Prefixes.flatMap(({ Ipv6Prefix }) => Ipv6Prefix ?? []),
    ]);
  const held = new BlockList();
  for (const [address = '', length] of ranges.map((range) => range.split('/'))) {
    if (length) held.addSubnet(address, Number(length), familyOf(address));
    else held.addAddress(address, familyOf(address));
  }
  return addresses.some((address) => held.check(address, familyOf(address)));
}

/**
 * A load balancer whose targets all fail their health checks still sends them traffic. But a dead cluster's addresses
 * stay registered for ever, so such a target counts only while its instance or its address is in use.
 */
async function isAnyRunning(account: Account, targets: string[], vpc?: string): Promise<boolean> {
  const instanceIds = targets.filter((id) => id.startsWith('i-'));
  const addresses = targets.filter(isIP);
  const [instances, interfaces] = await Promise.all([
    tryEach(whereAny('instance-id', instanceIds), (input) => listInstances(account, input)),
    vpc && addresses.length > 0 ? listInterfaces(account, where('vpc-id', vpc)) : [],
  ]);
  return instances.some(isUp) || holdsAnyAddress(interfaces, addresses);
}

async function isClassicInUse(account: Account, LoadBalancerName: string): Promise<boolean> {
  const { InstanceStates = [] } = (await unlessGone(account.elb.describeInstanceHealth({ LoadBalancerName }))) ?? {};
  const targets = InstanceStates.flatMap(({ InstanceId }) => InstanceId ?? []);
  return InstanceStates.some(({ State }) => State === 'InService') || isAnyRunning(account, targets);
}

async function isGroupInUse(account: Account, { TargetGroupArn, VpcId }: TargetGroup): Promise<boolean> {
  const answer = await unlessGone(account.elbv2.describeTargetHealth({ TargetGroupArn }));
  const all = answer?.TargetHealthDescriptions ?? [];
  const targets = all.flatMap(({ Target }) => Target?.Id ?? []);
  return all.some(({ TargetHealth }) => TargetHealth?.State === 'healthy') || isAnyRunning(account, targets, VpcId);
}

/** The IDs of the classic load balancers and target groups through which these resources may be serving traffic. */
export async function balancersInUse(items: Item[], account: Account): Promise<string[]> {
  const own = new Set<string | undefined>(items.map(({ id }) => id));
  const all = await collect(account.elbv2.paginateDescribeTargetGroups({}), (page) => page.TargetGroups);
  // A load balancer may forward to a group that another tool made.
  const groups = all.filter(({ TargetGroupArn, LoadBalancerArns = [] }) =>
    [TargetGroupArn, ...LoadBalancerArns].some((arn) => own.has(arn)),
  );
  const found = await Promise.all([
    tryEach(idsOfType(items, classicLoadBalancers.type), async (id) => ((await isClassicInUse(account, id)) ? id : [])),
    tryEach(groups, async (group) => ((await isGroupInUse(account, group)) && group.TargetGroupArn) || []),
  ]);
  return found.flat();
}
