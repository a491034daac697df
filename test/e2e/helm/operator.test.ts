import { expect, it } from 'vitest';
import * as make from '../../support/builders.ts';
import { cluster, destroy, unique, untilBlocked, user } from '../../support/e2e.ts';
import {
  HOLD,
  label,
  letGo,
  listed,
  operate,
  remaining,
  standing,
  start,
  untilTerminating,
  widgets,
} from '../safety/scene.ts';
import { configMap, helmIn, hook, job } from './chart.ts';

/** A release of an operator whose CRD is in `crds/`, and a way to give a tenant instances. */
async function installOperator(context, more: object[] = []) {
  const [release, tenant, { group, crd, widget, served }] = await Promise.all([
    helmIn(),
    cluster.namespace(),
    widgets(),
  ]);
  const parts = make.operatorParts(group, release.namespace);
  const { apiVersion, kind, metadata, spec } = crd;
  await release.install([...parts, ...more], { crds: [{ apiVersion, kind, metadata: { name: metadata.name }, spec }] });
  const operator = await operate(context, { ...served, needs: parts });
  const create = (name) => cluster.create(widget(name, { namespace: tenant }));
  const uninstall = (...flags) => destroy('helm', 'shop', '-n', release.namespace, ...flags);
  return { release, tenant, crd, parts, operator, create, uninstall, finalizer: served.finalizer };
}

it.concurrent('refuses to strand an instance, and removes it with its CRD under --delete-crds', async (context) => {
  const { release, tenant, crd, parts, operator, create, uninstall } = await installOperator(context);
  const theirs = await create('theirs');
  const lease = await cluster.create(
    make.kind('coordination.k8s.io/v1', 'Lease')('leader', {
      namespace: release.namespace,
      body: { spec: { holderIdentity: 'operator-7d9f8b6c5d-x2x4z_1' } },
    }),
  );
  const all = [crd, ...parts, theirs, lease];

  const refused = await uninstall();
  expect(refused.code).toBe(3);
  expect(refused.json.blockers).toMatchObject([
    { cause: 'instances', message: expect.stringContaining(`${tenant}/theirs`) },
  ]);
  expect(await standing(all)).toEqual(all.map(label));

  const result = await uninstall('--delete-crds');
  expect(result.code, result.stderr).toBe(0);
  expect(operator.cleaned).toEqual([`${tenant}/theirs`]);
  expect(await remaining([crd, ...parts, lease])).toEqual([]);
});

it.concurrent('leaves instances with --keep-instances, and names the finalizer', async (context) => {
  const { crd, parts, create, uninstall, finalizer } = await installOperator(context);
  const theirs = await create('theirs');

  const result = await uninstall('--keep-instances');

  expect(result.code, result.stderr).toBe(0);
  expect(result.json.notes).toContainEqual(
    expect.stringContaining(`No controller will be left to remove the finalizer ${finalizer}`),
  );
  expect(await remaining([crd, ...parts, theirs])).toEqual([crd, theirs].map(label));
});

it.concurrent.for([true, false])(
  'strands no instance that appears in mid-run (deleteInstances: %s)',
  async (deleteInstances, context) => {
    const slow = make.deployment('slow', { finalizers: [HOLD] });
    const { release, tenant, crd, parts, operator, create } = await installOperator(context, [slow]);
    const run = await release.start({}, { deleteInstances });
    await untilTerminating(release.here(slow));
    const late = await create('late');
    await letGo(release.here(slow));

    if (!deleteInstances) {
      expect((await run.wait(untilBlocked)).blockers).toMatchObject([{ cause: 'instances' }]);
      expect(await standing(parts)).toEqual(parts.map(label));
      await cluster.remove(late);
    }

    expect((await run.wait()).phase).toBe('succeeded');
    expect(operator.cleaned).toEqual([`${tenant}/late`]);
    expect(await remaining([crd, ...parts, late])).toEqual([label(crd)]);
  },
);

it.concurrent('uninstalls the releases of a namespace with their hooks, and asks about objects outside', async () => {
  const release = await helmIn();
  const { namespace } = release;
  const [role, spared] = [make.clusterRole(unique('role')), make.clusterRole(unique('spared'))];
  const [before, after] = [job('before', hook('pre-delete')), job('after', hook('post-delete'))];
  await release.install([configMap('settings'), role, before]);
  await release.install([spared, after], { name: 'other' });

  const refused = await destroy('namespace', namespace);
  expect(refused.code).toBe(3);
  expect(refused.json.blockers).toMatchObject([{ cause: 'outside-namespace' }]);
  const keep = /--keep \S+$/.exec(refused.json.blockers[0].fix)?.[0].split(' ') ?? [];
  const withoutHooks = await user.run(['plan', 'namespace', namespace, '--each', '--no-hooks', ...keep]);
  expect([withoutHooks.code, withoutHooks.stdout.includes('pre-delete')], withoutHooks.stderr).toEqual([0, false]);

  const running = destroy('namespace', namespace, '--allow-collateral', '--keep', label(spared));
  await release.appears(before);
  expect(await release.exists(configMap('settings'))).toBe(true);
  await release.finish(before);
  await release.appears(after);
  expect(await release.exists(configMap('settings'))).toBe(false);
  await release.finish(after);

  const result = await running;
  expect(result.code, result.stderr).toBe(0);
  expect(await remaining([make.namespace(namespace), role, spared])).toEqual([label(spared)]);
});

it.concurrent("prints a command that deletes a kept claim after the release's record is gone", async () => {
  const release = await helmIn();
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: make.claim('data').spec }];
  const { spec } = make.replicated('db');
  await release.install([
    make.kind('apps/v1', 'StatefulSet')('db', { body: { spec: { ...spec, replicas: 1, volumeClaimTemplates } } }),
  ]);
  const claim = await release.appears(make.claim('data-db-0'));

  const { objects } = await release.destroy();

  const reason = objects.find(({ name }) => name === 'data-db-0')?.reason ?? '';
  const result = await destroy(...(reason.split('winddown destroy ')[1]?.split(' ') ?? []));
  expect(result.code, result.stderr).toBe(0);
  expect(await remaining([claim])).toEqual([]);
});

it.concurrent('uninstalls the releases of a Namespace from a manifest, with their hooks', async (context) => {
  const release = await helmIn();
  const [outside, after] = [make.clusterRole(unique('outside')), job('after', hook('post-delete'))];
  await release.install([outside, after]);
  const home = make.namespace(release.namespace);

  const run = await start(context, { target: listed(home), allowCollateral: true });
  await release.appears(after);
  expect(await remaining([outside])).toEqual([]);
  await release.finish(after);

  expect((await run.wait()).phase).toBe('succeeded');
  expect(await remaining([home])).toEqual([]);
});
