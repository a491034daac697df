// What a plan says of all that outlives the cluster, and the waits that integrations ask for.

import { BEHAVIOURS } from '../../../integrations/behaviours.ts';
import type { Item } from '../../../kube/item.ts';
import type { ExecutionPlan } from '../../../model/plan.ts';
import { describeSome } from '../../../model/ref.ts';
import type { Step } from '../../../model/steps.ts';
import { someOf } from '../../../model/text.ts';
import type { TeardownAdvice } from '../../knowledge/behaviour.ts';
import { isAdmission, isVolume } from '../../observe/kinds.ts';
import { mountsOf } from '../../observe/workloads.ts';
import type { Scope, WholeCluster } from '../scope.ts';
import { STAGE } from './stages.ts';
import { isBilled } from './trees.ts';
import { itemsOf, type Observations, type Verdicts } from './verdicts.ts';

const MOST_NAMED = 20;
/** A wait is not stuck when its time has only just passed. */
const GRACE_AFTER_WAIT_MS = 300_000;

function noteOnVolumes({ graph }: Observations): string[] {
  const staying = graph.ofKind(isVolume).filter(({ body }) => {
    const { persistentVolumeReclaimPolicy: policy, claimRef } = body?.spec ?? {};
    return policy !== 'Delete' || !claimRef?.uid;
  });
  const names = staying.map(({ name, body }) => (body?.spec?.csi ? `${name} (${body.spec.csi.volumeHandle})` : name));
  if (names.length === 0) return [];
  return [
    `The storage of these volumes stays, because they are retained or have no claim: ${someOf(names, MOST_NAMED)}.`,
  ];
}

function noteOnBilled({ graph, isKeptByUser }: Observations, verdicts: Verdicts): string[] {
  const staying = [...verdicts]
    .flatMap(([{ root, items }, { action }]) =>
      action !== 'delete' || isKeptByUser(root) ? items : items.filter(isKeptByUser),
    )
    .flatMap((item) => [item, ...mountsOf(graph, item)])
    .filter(isBilled);
  if (staying.length === 0) return [];
  const names = describeSome([...new Set(staying)], MOST_NAMED);
  return [`These stay, so any load balancer or disk behind them will outlive the cluster: ${names}.`];
}

function noteOnManagers({ graph }: Observations, { controllersOfManagers }: WholeCluster): string[] {
  const managers = Object.keys(controllersOfManagers).flatMap((uid) => graph.get(uid) ?? []);
  if (managers.length === 0) return [];
  return [
    `These stay without their controllers, so nothing is pruned or restored, and nothing removes their finalizers: ${describeSome(managers)}.`,
  ];
}

function noteOnWebhooks({ graph, controllers }: Observations, homeless: ReadonlySet<Item>): string[] {
  const stranded = graph.ofKind(isAdmission).filter((item) => controllers.failsWithout(item, homeless));
  if (stranded.length === 0) return [];
  return [
    `The backends of ${describeSome(stranded)} run only on nodes that go. Unless another node takes their Pods, the requests that they serve will fail, which can hold up the last nodes.`,
  ];
}

/** A wait stands until it is done. An object that comes late needs a new one. */
function waitSteps(advice: TeardownAdvice[], previous: ExecutionPlan | undefined): Step[] {
  const known = new Set(previous?.objects.map(({ uid }) => uid));
  const waits = advice.flatMap(({ wait }) => (wait?.after.some(({ uid }) => !known.has(uid)) ? wait : []));
  const earlier = previous?.steps.filter((step) => step.type === 'await' && step.until.is === 'elapsed') ?? [];
  // They all count from the same moment, so the longest covers the others.
  const [longest] = waits.sort((a, b) => b.ms - a.ms);
  if (!longest) return earlier;
  const { ms, summary } = longest;
  const id = `wait:${known.size}`;
  return [
    {
      id,
      type: 'await',
      tier: STAGE.waits,
      summary,
      gracePeriodMs: ms + GRACE_AFTER_WAIT_MS,
      until: { is: 'elapsed', ms },
    },
  ];
}

export function advise(
  seen: Observations,
  verdicts: Verdicts,
  { wholeCluster, homeless }: { wholeCluster: WholeCluster; homeless: ReadonlySet<Item> },
  previous: ExecutionPlan | undefined,
): Pick<Scope, 'notes' | 'steps'> {
  const going = itemsOf(verdicts, ({ action }) => action === 'delete').filter((item) => !seen.isKeptByUser(item));
  const advice = BEHAVIOURS.flatMap(({ adviseTeardown }) => adviseTeardown?.(seen.graph, going) ?? []);
  return {
    steps: waitSteps(advice, previous),
    notes: [
      ...noteOnVolumes(seen),
      ...noteOnBilled(seen, verdicts),
      ...noteOnManagers(seen, wholeCluster),
      ...noteOnWebhooks(seen, homeless),
      ...advice.map(({ note }) => note),
    ],
  };
}
