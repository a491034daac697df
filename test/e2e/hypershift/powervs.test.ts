import { expect, it } from 'vitest';
import { cluster, unique, user } from '../../support/e2e.ts';
import { cloudScenarios } from './scenarios.ts';
import { powerVsSite } from './sites.ts';

cloudScenarios({
  platform: 'powervs',
  stageGroups: [
    ['dns-records', 'buckets', 'key-service-ids', 'service-ids', 'gateway-connections', 'dhcp-servers'],
    ['load-balancers', 'resource-keys', 'transit-gateways', 'workspaces'],
    ['subnets', 'object-storage'],
    ['vpcs'],
  ],
  secrets: /dummy-(api-key|cos-secret)|eyJhbGci/,
  secretVariable: 'IBMCLOUD_API_KEY',
  build: powerVsSite,
});

it('without a HostedCluster, refuses defaulted regions that hold nothing, and trusts stated ones', async () => {
  const [infraId, namespace] = [unique('c'), await cluster.namespace()];
  const site = await powerVsSite(infraId, namespace);
  const words = ['plan', 'hypershift', 'powervs', '--name', infraId, '-n', namespace, '--infra-id', infraId, '--debug'];
  const plan = (flags) => user.run([...words, ...flags, '-o', 'json'], { env: site.env });

  const defaulted = await plan(site.specFlags.slice(0, 4));
  expect([defaulted.code, defaulted.json.blockers[0].cause]).toEqual([3, 'cloud-region']);
  expect((await plan([...site.specFlags, '--vpc='])).json.cloud).toHaveLength(23);
});
