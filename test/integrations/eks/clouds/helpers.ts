import deletePolicy from '../../../../docs/clouds/eks-delete-policy.json' with { type: 'json' };
import readPolicy from '../../../../docs/clouds/eks-read-policy.json' with { type: 'json' };
import { drainStage } from '../../../../src/clouds/drain.ts';
import { eks } from '../../../../src/integrations/eks/cloud/index.ts';
import { actionsOf, cloud, open } from '../../../support/aws/harness.ts';

export const READ_ACTIONS = actionsOf(readPolicy);
export const DELETE_ACTIONS = actionsOf(deletePolicy);

export const NOTHING_RECORDED = {
  volumes: [],
  snapshots: [],
  accessPoints: [],
  loadBalancerHosts: [],
  instanceIds: [],
  externalDns: [],
};

export const openEks = (scope) => open(scope, { provider: eks });

/** Empties one stage, or gives up after one round of deletions if `patienceMs` is 0. */
export async function drain(session, stage: string, patienceMs = 20_000) {
  const planned = await session.discover(stage, []);
  return drainStage(session, stage, planned, { patienceMs, signal: new AbortController().signal });
}

/** What a plan says of these stages: `deleted` or the reason to stay, by ID. Others' resources are absent. */
export async function verdicts(scope, ...stages: string[]): Promise<Record<string, string>> {
  const session = await openEks(scope);
  const found = (await Promise.all(stages.map((stage) => session.discover(stage, [])))).flat();
  // The tagging API's part of the answer has no stage, and takes a dozen calls.
  cloud.proxy.intercept('tag:GetResources', async () => ({ status: 200, body: '{}' }));
  const { resources } = await session.leftovers(found);
  return Object.fromEntries([
    ...found.map(({ id }) => [id, 'deleted']),
    ...resources.map(({ id, reason }) => [id, reason]),
  ]);
}
