import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { client, cluster, newUser, unique, winddown } from '../../support/e2e.ts';
import { configMap, HOLD, paste, stuck } from './support.ts';

it('prints a tree for KIND NAME, and starts no engine', async () => {
  const namespace = await cluster.namespace();
  await stuck(configMap(namespace, 'a'), 'lost-operator');
  const own = await newUser();
  const { code, stdout } = await own.run(['why', 'configmap', 'a', '-n', namespace]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /✗ ConfigMap .* set by lost-operator\n +└─ no workload .*\n +fix: .*\n +last resort: kubectl patch .*\n +risk: /,
  );
  expect(existsSync(own.env.WINDDOWN_HOME)).toBe(false);
});

it('keeps a name that is full of shell characters a name', async () => {
  const name = `${unique('it')}'s "$HOME"; \`true\``;
  const role = await cluster.create({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name, finalizers: [HOLD] },
  });
  await cluster.remove(role);
  await paste((await client.why({ object: `clusterrole/${name}` })).blockers[0].fix);
  expect(await cluster.exists(role)).toBe(false);
});

it('says so when an object is absent, or is not being deleted', async () => {
  const namespace = await cluster.namespace();
  const why = () => client.why({ object: 'cm/a', namespace });
  expect(await why()).toMatchObject({ objects: [{ state: 'absent' }], blockers: [] });
  await cluster.apply(configMap(namespace, 'a', { labels: { a: 'b' } }));
  expect(await why()).toMatchObject({
    objects: [{ state: 'live' }],
    blockers: [],
    notes: [expect.stringMatching(/not being deleted: it was created at .* by test/)],
  });
});

it.each([
  [[], 'give KIND/NAME'],
  [['pods'], 'If it is a kind, add a name'],
  [['nonsense/a'], 'no kind "nonsense"'],
  [['cm/a', 'b'], 'must be KIND/NAME'],
  [['cm/a', '-A'], '-A takes no object'],
  [['-A', '--older-than', '5'], 'needs a unit'],
  [['000000000000-000000'], 'there is no run'],
])('turns down why %j', async (args, message) => {
  expect(await winddown('why', ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

it('says how to renew credentials that the cluster rejects', async () => {
  const { code, stderr } = await winddown('why', 'cm/a', '--kubeconfig', cluster.kubeconfigFor({ token: 'expired' }));
  expect(code).toBe(3);
  expect(stderr).toContain('Log in to the cluster again');
});
