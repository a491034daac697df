import type { Item } from '../../kube/item.ts';
import { toMs } from '../../model/duration.ts';
import { describe } from '../../model/ref.ts';
import type { Behaviour, TeardownAdvice } from '../../planning/knowledge/behaviour.ts';
import { isSelected, valuesAt } from '../../planning/knowledge/matching.ts';
import type { Graph } from '../../planning/observe/graph.ts';
import { isIngress, isWorkload } from '../../planning/observe/kinds.ts';
import { isLoadBalancer } from '../../planning/targets/cluster-contents/trees.ts';
import { NAMED_SERVICES, WORKLOADS } from './integration.ts';
import { settingOf } from './settings.ts';

const LONGEST_INTERVAL = '10m';
/** How much longer than the interval to wait, for the synchronisation itself. */
const MARGIN = 1.25;

const settingIn = ({ body }: Item, flag: string): string | null | undefined =>
  valuesAt(body, 'spec.template.spec.containers')
    .map((container) => settingOf(container, flag))
    .findLast(Boolean);

const mayHaveRecord = (item: Item): boolean =>
  isIngress(item) ||
  isLoadBalancer(item) ||
  ['gateway.networking.k8s.io', 'externaldns.k8s.io'].includes(item.group) ||
  NAMED_SERVICES.some((selection) => isSelected(selection, item));

function adviceFor(workload: Item, after: Item[]): TeardownAdvice {
  const name = describe(workload);
  // Versions that did not require the flag deleted by default.
  const policy = settingIn(workload, 'policy') ?? 'sync';
  const interval = settingIn(workload, 'interval') ?? '1m';
  if (policy !== 'sync') return { note: `${name} has the policy ${policy}, so its DNS records will stay.` };
  if (toMs(interval) > toMs(LONGEST_INTERVAL))
    return { note: `${name} removes DNS records only every ${interval}. The run does not wait for that.` };
  return {
    note: `${name} removes DNS records every ${interval}, so the run waits that long. It does not check the records.`,
    wait: { ms: Math.ceil(toMs(interval) * MARGIN), summary: `Let ${name} remove its records`, after },
  };
}

function adviseTeardown(graph: Graph, going: Item[]): TeardownAdvice[] {
  const sources = going.filter(mayHaveRecord);
  const isRunning = (item: Item): boolean =>
    item.body?.spec?.replicas !== 0 && WORKLOADS.some((selection) => isSelected(selection, item));
  const workloads = sources.length > 0 ? graph.ofKind(isWorkload).filter(isRunning) : [];
  return workloads.map((workload) => adviceFor(workload, sources));
}

export const externalDns: Behaviour = { adviseTeardown };
