import { expect, it } from 'vitest';
import * as make from '../support/builders.ts';
import { planOffline } from './offline.ts';

const namespace = 'shop';
const forbidden = (kind: string, group = '', where = namespace) => ({
  group,
  kind,
  namespace: where,
  reason: 'forbidden',
});
const claims = forbidden('PersistentVolumeClaim');
const backups = forbidden('Backup', 'example.com');
const owner = make.configMap('owner', { namespace });
const child = make.secret('child', { namespace, ...make.ownedBy(owner) });

const policies = ({ objects }) => objects.map(({ action, propagation }) => `${action} ${propagation ?? 'Background'}`);

it.for([claims, backups])('orphans where $kind cannot be listed, and deletes seen dependents itself', (kind) => {
  const plan = planOffline([owner], [child], { unread: [kind] });
  expect(policies(plan)).toEqual(['delete Orphan', 'delete Orphan']);
  expect(plan.notes).toEqual([expect.stringContaining('Orphan')]);
  expect(plan.digest).toBe(planOffline([owner], [child]).digest);
});

it.for([
  { unread: [claims], allowUnread: true },
  { unread: [forbidden('PersistentVolumeClaim', '', 'other')] },
  { unread: [forbidden('PodTemplate')] },
])('leaves dependents to the garbage collector with %j', (asked) => {
  expect(policies(planOffline([owner], [child], asked))).toEqual(['delete Background', 'cascade Background']);
});

it('orphans a cluster-scoped owner if data anywhere cannot be listed', () => {
  const unread = [forbidden('PersistentVolume', '', '')];
  expect(policies(planOffline([make.clusterRole('owner')], [], { unread }))).toEqual(['delete Orphan']);
});

it('orphans a StatefulSet only for claims, and otherwise says what could go unseen', () => {
  const scope = [make.statefulSet('db', { namespace })];
  expect(policies(planOffline(scope, [], { unread: [claims] }))).toEqual(['delete Orphan']);
  const plan = planOffline(scope, [], { unread: [backups] });
  expect([policies(plan), plan.notes]).toEqual([
    ['delete Background'],
    [expect.stringContaining('will be deleted without appearing in this plan')],
  ]);
});

it('says that the Pods of a workload stay if they cannot be seen', () => {
  const unread = [claims, forbidden('ReplicaSet', 'apps')];
  expect(planOffline([make.deployment('web', { namespace })], [], { unread }).notes).toContainEqual(
    expect.stringContaining('Deployment shop/web will keep running'),
  );
});

it('says that markers on an unread volume or token have no effect', () => {
  const scope = [
    make.claim('data', { namespace, body: make.claimSpec({ volumeName: 'unseen' }) }),
    make.serviceAccount('ci', { namespace }),
  ];
  expect(planOffline(scope, [], { unread: [forbidden('Secret')] }).notes).toEqual([
    expect.stringContaining('Secret that is deleted with ServiceAccount shop/ci'),
    expect.stringContaining('PersistentVolume that is deleted with PersistentVolumeClaim shop/data'),
  ]);
});
