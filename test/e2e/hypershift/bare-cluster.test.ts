import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ownCluster } from '../../support/e2e.ts';
import { startOperator } from '../../support/operator.ts';
import { apiVersion, OPERATOR_FINALIZER, OUR_FINALIZER, wordsFor } from './hosted-cluster.ts';
import { azureSite } from './sites.ts';

let own: Awaited<ReturnType<typeof ownCluster>>;
beforeAll(async () => {
  own = await ownCluster();
});
afterAll(() => own.stop());

it('tears down from flags where the CRD is gone, and so is the namespace', async () => {
  const site = await azureSite('demo');
  const neighbour = site.neighbour();
  const words = ['destroy', 'hypershift', 'azure', '--name', 'demo', '--infra-id', 'demo', ...site.flags, '--yes'];
  const { code, stdout, stderr } = await own.user.run(words, { env: site.env });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('resourceGroups/demo-vnet-demo');
  expect([site.left(), site.neighbour()]).toEqual([[], neighbour]);
});

// The default feature set of the real CRD allows neither platform.
it.for([
  ['OpenStack', [OPERATOR_FINALIZER, OUR_FINALIZER]],
  ['GCP', [OPERATOR_FINALIZER]],
])('a cluster on %s is deleted under %j', async ([type, finalizers]) => {
  const { cluster, user } = own;
  const kind = 'HostedCluster';
  await cluster.installCrd({ group: 'hypershift.openshift.io', kind, versions: ['v1beta1'] });
  const metadata = { namespace: await cluster.namespace(), name: 'demo', finalizers: [OPERATOR_FINALIZER] };
  const root = await cluster.create({ apiVersion, kind, metadata, spec: { infraID: 'demo', platform: { type } } });
  const seen = [];
  const cleanup = ({ metadata }) => seen.push(metadata.finalizers);
  onTestFinished((await startOperator(cluster, { apiVersion, kind, finalizer: OPERATOR_FINALIZER, cleanup })).stop);

  const { code, stderr } = await user.run(['destroy', ...wordsFor(type.toLowerCase(), root), '--yes']);
  expect(code, stderr).toBe(0);
  expect([seen[0], await cluster.exists(root)]).toEqual([finalizers, false]);
});
