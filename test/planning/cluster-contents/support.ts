import { expect } from 'vitest';
import { BlockedError } from '../../../src/model/errors.ts';
import { describe } from '../../../src/model/ref.ts';
import { offlineCluster } from '../../../src/planning/offline/objects.ts';
import { planOffline } from '../../../src/planning/offline/plan.ts';
import { initialOutcomes } from '../../../src/planning/plan.ts';
import { replan } from '../../../src/planning/replan/replan.ts';
import { Request } from '../../../src/targets/request.ts';
import { namespace } from '../../support/builders.ts';
import * as make from './objects.ts';

export const target = { type: 'cluster-contents', name: 'offline' };

/** The offline cluster works out each owner's UID. */
export const under = ({ apiVersion, kind, metadata: { name } }) => ({
  ownerReferences: [{ apiVersion, kind, name, controller: true }],
});

export const writtenBy = (manager: string) => ({ managedFields: [{ manager }] });

export function karpenterNode(name: string) {
  const pool = make.nodePool(name);
  const finalizers = [make.NODE_FINALIZER];
  const spec = { nodeClassRef: { name } };
  const claim = make.nodeClaim(name, { finalizers, ...under(pool), body: { spec, status: { nodeName: name } } });
  return [
    { ...pool, spec: { template: { spec } } },
    claim,
    make.node(name, { finalizers, ...under(claim) }),
    make.nodeClass(name, { finalizers: [make.CLASS_FINALIZER] }),
  ];
}

export function runningOn(node: string, deployment) {
  const { namespace, name } = deployment.metadata;
  const set = make.workload('ReplicaSet', namespace, name, {}, under(deployment));
  return [set, make.podOn(node, namespace, name, under(set))];
}

export function clusterOf(objects, user?) {
  const all = objects.flat();
  const hasSystem = all.some(({ kind, metadata }) => kind === 'Namespace' && metadata.name === 'kube-system');
  return Object.assign(offlineCluster(hasSystem ? all : [namespace('kube-system'), ...all]), {
    user: async () => user,
  });
}

function view(plan) {
  const named = (test) => plan.objects.filter(test).map(describe).sort();
  const entry = (name) => plan.objects.find((each) => describe(each) === name);
  return {
    plan,
    entry,
    notes: plan.notes.join('\n'),
    going: named(({ action }) => action !== 'keep'),
    kept: named(({ action }) => action === 'keep'),
    /** Asserts that each is gone before the next is touched. */
    expectOrder(...names) {
      const waves = names.map((name) => entry(name)?.wave ?? 0);
      expect(names.filter((_, at) => waves[at] <= (waves[at - 1] ?? 0))).toEqual([]);
    },
    /** Plans again, as a run does once the cluster has these objects. */
    async again(objects) {
      const stored = JSON.parse(JSON.stringify(plan));
      const next = await replan(clusterOf(objects), stored, initialOutcomes(stored), [], {});
      return { ...view(next.playbook), changed: next.changed };
    },
  };
}

export const planOf = async (objects, { user = undefined, ...fields } = {}) =>
  view(await planOffline(Request.parse({ target, ...fields }), clusterOf(objects, user)));

export async function refusalsOf(planning) {
  const error = await planning.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(BlockedError);
  return error.blockers;
}
