import { beforeAll, expect, it } from 'vitest';
import { client, cluster, destroy, plan, unique, winddown } from '../../support/e2e.ts';
import { createHostedCluster, createNodePool, installCrds, wordsFor } from './hosted-cluster.ts';
import { awsSpec, azureSpec } from './specs.ts';

let namespace: string;
beforeAll(async () => {
  [namespace] = await Promise.all([cluster.namespace(), installCrds()]);
});

const planFor = (target) => client.plan({ target: { type: 'hypershift', platform: 'none', namespace, ...target } });
const refusal = (cause, text) => ({ blockers: [{ cause, message: expect.stringContaining(text) }] });

it('refuses a platform that contradicts the spec, and changes nothing', async () => {
  const root = await createHostedCluster(namespace, unique('c'), awsSpec());
  const { code, json } = await destroy(...wordsFor('none', root));
  expect(code).toBe(3);
  expect(json.blockers).toMatchObject([{ cause: 'platform', fix: expect.stringContaining('hypershift aws --name') }]);
  expect((await cluster.get(root)).metadata).toEqual(root.metadata);
});

it('refuses an infra ID that is missing, malformed or in use by another cluster', async () => {
  await createHostedCluster(namespace, 'no-id', { infraID: undefined });
  await createHostedCluster(namespace, 'live');
  const elsewhere = (await createHostedCluster(await cluster.namespace(), unique('c'), azureSpec('group'))).spec
    .infraID;
  for (const [target, text] of [
    [{ name: 'no-id' }, 'has no infra ID'],
    [{ name: 'typo' }, `there is no HostedCluster ${namespace}/typo`],
    [{ name: 'typo', infraId: '' }, 'no infra ID was given'],
    [{ name: 'typo', infraId: 'demo*' }, 'is not an infra ID'],
    [{ name: 'typo', infraId: 'live' }, `in use by HostedCluster ${namespace}/live`],
    [{ name: 'typo', infraId: elsewhere, platform: 'azure' }, 'in use by'],
  ]) {
    await expect(planFor(target)).rejects.toMatchObject(refusal('infra-id', text));
  }
  expect((await planFor({ name: 'typo', infraId: 'typo' })).notes).toEqual([
    expect.stringContaining('Nothing was found'),
  ]);
});

it('refuses to keep a node pool, which the operator would delete', async () => {
  const root = await createHostedCluster(namespace, 'marked');
  await createNodePool(root, { annotations: { 'winddown.dev/keep': 'true' } });
  await expect(planFor({ name: 'marked' })).rejects.toMatchObject(refusal('kept', 'marked-workers'));
});

it('refuses --force where two clusters map to one control-plane namespace', async () => {
  const name = unique('c');
  await createHostedCluster(namespace, `x-${name}`, azureSpec('group'));
  await cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${namespace}-x` } });
  await createHostedCluster(`${namespace}-x`, name);
  await cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${namespace}-x-${name}` } });
  const forced = planFor({ name: `x-${name}`, platform: 'azure', force: true });
  await expect(forced).rejects.toMatchObject(refusal('protected', 'another cluster uses'));
});

it("takes no path and no other platform's setting in a request", async () => {
  await expect(planFor({ name: 'a', platform: 'aws', awsCreds: '/creds' })).rejects.toThrow('awsCreds');
  await expect(planFor({ name: 'a', preserveIam: true })).rejects.toThrow('is only for aws');
});

it.concurrent.for([
  ['configmap/a --infra-id a', "unknown option '--infra-id'"],
  ['hypershift none --name a --region b', "unknown option '--region'"],
  ['hypershift aws', '--name'],
  ['hypershift aws --name a --force=maybe', 'true or false'],
  ['hypershift aws --name a --cluster-grace-period 600', '90s or 1h30m'],
  ['hypershift aws --name a --aws-creds missing', 'no such file'],
  ['hypershift aws --name a --infra-id a', '--base-domain is required'],
  ['hypershift none --name a --cascade orphan', '--cascade'],
])('plan %s is a usage error', async ([words, text], { expect }) => {
  const { code, stderr } = await plan(...words.split(' '));
  expect([code, stderr]).toEqual([2, expect.stringContaining(text)]);
});

it("lists hypershift's flags only in its own help", async () => {
  expect((await winddown('destroy', '--help')).stdout).not.toContain('--infra-id');
  expect((await winddown('destroy', 'hypershift', 'aws', '--help')).stdout).toMatch(/--role-arn.*--infra-id.*--yes/s);
});
