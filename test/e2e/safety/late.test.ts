import { expect, it } from 'vitest';
import * as make from '../../support/builders.ts';
import { cluster, fieldOf, plan, unique, winddown } from '../../support/e2e.ts';
import { HOLD, isBlocked, label, letGo, listed, named, remaining, standing, start, untilTerminating } from './scene.ts';

const labels = { app: 'shop' };

/** A run that a Pod's finalizer holds in its first wave. */
async function heldRun(context, targetIn, ...more) {
  const namespace = await cluster.namespace();
  const [gate, ...objects] = await cluster.apply(
    [make.pod('gate', { labels, finalizers: [HOLD] }), ...more],
    namespace,
  );
  const run = await start(context, { target: targetIn(namespace, gate, ...objects) });
  await untilTerminating(gate);
  return { namespace, run, objects, open: () => letGo(gate) };
}

const bySelector = (namespace: string) => ({ type: 'selector', namespace, selector: 'app=shop' });
const lateOnes = ({ objects }) => objects.filter(({ late }) => late).map(({ name, outcome }) => `${name} ${outcome}`);

it.concurrent('puts late selector matches through the same rules', async (context) => {
  const { namespace, run, objects, open } = await heldRun(
    context,
    bySelector,
    make.configMap('unlabelled', { labels }),
  );
  await cluster.patch(objects[0], { metadata: { labels: null } });
  const late = await cluster.apply(
    [
      make.secret('late', { labels }),
      make.secret('marked', { labels, annotations: make.KEEP }),
      make.secret('stranger'),
    ],
    namespace,
  );
  await open();
  const receipt = await run.wait();

  expect([receipt.phase, lateOnes(receipt)]).toEqual(['succeeded', ['late deleted', 'marked kept']]);
  expect(await remaining([...objects, ...late])).toEqual(['ConfigMap/unlabelled', 'Secret/marked', 'Secret/stranger']);
});

it.concurrent('deletes a late dependent, and detaches a late one that is marked', async (context) => {
  const { namespace, run, objects, open } = await heldRun(context, named, make.configMap('root'));
  const [root] = objects;
  await cluster.apply(make.secret('late', make.ownedBy(root)), namespace);
  const [marked] = await cluster.apply(
    make.claim('marked', { annotations: make.KEEP, ...make.ownedBy(root) }),
    namespace,
  );
  await open();
  const receipt = await run.wait();

  expect([receipt.phase, lateOnes(receipt)]).toEqual(['succeeded', ['late deleted', 'marked kept']]);
  expect((await cluster.get(marked))?.metadata).not.toHaveProperty('ownerReferences');
  expect(await standing([marked, root])).toEqual([label(marked)]);
});

it.concurrent('blocks on a late claim in a namespace until it is approved', async (context) => {
  const { namespace, run, open } = await heldRun(context, (name) => ({ type: 'namespace', name }));
  const late = await cluster.apply([make.claim('late-data'), make.configMap('late-settings')], namespace);
  await open();

  const { blockers } = await run.wait({ until: isBlocked });
  expect(blockers).toMatchObject([{ cause: 'late-approval', message: expect.stringContaining('late-data') }]);
  await run.resume();
  await run.wait({ until: isBlocked });
  expect(await standing([make.namespace(namespace), late[0]])).toHaveLength(2);

  expect((await winddown(...blockers[0].fix.split(' ').slice(1))).code).toBe(0);
  const receipt = await run.wait();
  expect([receipt.phase, lateOnes(receipt)]).toEqual(['succeeded', ['late-data deleted', 'late-settings deleted']]);
  expect(await cluster.exists(make.namespace(namespace))).toBe(false);
});

it.concurrent('goes on without a late claim that is then marked to keep', async (context) => {
  const { namespace, run, open } = await heldRun(context, bySelector);
  const [late] = await cluster.apply(make.claim('late', { labels }), namespace);
  await open();
  await run.wait({ until: isBlocked });

  await cluster.patch(late, { metadata: { annotations: make.KEEP } });
  const receipt = await run.wait();

  expect([receipt.phase, fieldOf(receipt, 'outcome')[label(late)]]).toEqual(['succeeded', 'kept']);
  expect(await standing([late])).toEqual([label(late)]);
});

it.concurrent('detaches a late, marked dependent of a cluster-scoped object, in any namespace', async (context) => {
  const group = `${unique('late')}.example.com`;
  await cluster.installCrd({ group, kind: 'Tenant', scope: 'Cluster' });
  const [namespace, elsewhere] = await Promise.all([cluster.namespace(), cluster.namespace()]);
  const tenant = await cluster.create(make.kind(`${group}/v1`, 'Tenant')('acme'));
  const gate = await cluster.create(
    make.pod('gate', { namespace, finalizers: [HOLD], annotations: make.dependsOn(tenant) }),
  );
  const run = await start(context, { target: listed(gate, tenant) });
  await untilTerminating(gate);
  const [marked] = await cluster.apply(
    make.claim('marked', { annotations: make.KEEP, ...make.ownedBy(tenant) }),
    elsewhere,
  );
  await letGo(gate);
  const receipt = await run.wait();

  expect([receipt.phase, lateOnes(receipt)]).toEqual(['succeeded', ['marked kept']]);
  expect((await cluster.get(marked))?.metadata).not.toHaveProperty('ownerReferences');
});

it.concurrent('does not take an approval for the namesake of a named object that has an owner', async () => {
  const namespace = await cluster.namespace();
  const [owner] = await cluster.apply(make.configMap('owner'), namespace);
  const issued = make.secret('issued', { namespace, ...make.controlledBy(owner) });
  await cluster.create(issued);
  const { digest } = (await plan('secret/issued', '-n', namespace)).json;
  await cluster.remove(issued);
  await cluster.create(issued);

  const result = await winddown('destroy', 'secret/issued', '-n', namespace, '--expect-plan', digest);

  expect([result.code, await standing([issued])]).toEqual([3, [label(issued)]]);
});
