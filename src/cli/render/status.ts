import { duration } from '../../history/wording.ts';
import { causesIn } from '../../model/blocker.ts';
import { OUTCOMES } from '../../model/outcomes.ts';
import { dataLossIn } from '../../model/plan-hazards.ts';
import type { ListedRun, Progress, RunSummary, Status } from '../../model/receipt.ts';
import { shortName } from '../../model/ref.ts';
import { header, type Line, type Span, table } from '../terminal.ts';
import { renderBlockers } from './blockers.ts';
import { byKind, FEW, kindCounts, someNames } from './groups.ts';
import { renderHazards } from './hazards.ts';
import { renderReason } from './reason.ts';
import { renderStepOutcomes } from './sequence.ts';

const COLOURS = { succeeded: 'green', failed: 'red', refused: 'red', cancelled: 'yellow', blocked: 'yellow' } as const;

const phaseSpan = (phase: string): Span => [['bold', COLOURS[phase as keyof typeof COLOURS] ?? 'cyan'], phase];

const tookOf = ({ startedAt, finishedAt }: RunSummary): string =>
  duration((finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt));

function nextMove({ phase, run, digest, holdUntil }: RunSummary): string | undefined {
  if (phase === 'awaiting-approval') return `winddown approve ${run} --digest ${digest}`;
  if (phase === 'holding') return `It begins at ${holdUntil}. To stop it: winddown cancel ${run}`;
  if (phase === 'running' && holdUntil) return `It waits until ${holdUntil}. To stop it: winddown cancel ${run}`;
  if (phase === 'paused') return `winddown resume ${run}`;
  if (phase === 'blocked')
    return `The run is still open, and continues by itself once this is resolved. To check now: winddown resume ${run}`;
  return phase === 'refused' ? 'Nothing was changed.' : undefined;
}

export function renderProgress(snapshot: RunSummary & { progress?: Progress[] }): Line[] {
  const { phase, progress = [] } = snapshot;
  if (progress.length === 0 || snapshot.holdUntil || phase !== 'running')
    return [[phaseSpan(phase), phase === 'blocked' ? '' : `  ${nextMove(snapshot) ?? ''}`]];
  return progress.map(({ step, wave, waves, gone, total, waitingFor, isRestoring }) => [
    ['cyan', wave ? `wave ${wave}/${waves}  ` : ''],
    `${step}  ${gone}/${total} ${isRestoring ? 'done' : 'gone'}`,
    ['dim', waitingFor ? `, waiting for ${waitingFor}` : ''],
  ]);
}

const isExplained = ({ outcome, action }: Status['objects'][number]): boolean =>
  outcome === 'kept' || outcome === 'held' || action === 'skip';

export function renderOutcomes({ objects, cloud }: Status): Line[] {
  const rows = OUTCOMES.flatMap((outcome): Span[][] => {
    const same = objects.filter((object) => object.outcome === outcome);
    if (outcome === 'deleted' || outcome === 'restored')
      return same.length > 0 ? [[outcome, kindCounts(same).join(', ')]] : [];
    return byKind(same).flatMap(([kind, some]) =>
      some.length > FEW
        ? [[outcome, `${some.length} ${kind}: ${someNames(some)}`]]
        : some.map((each) => [outcome, `${kind} ${shortName(each)}${isExplained(each) ? `: ${each.reason}` : ''}`]),
    );
  });
  const cloudRows = [
    ...Map.groupBy(cloud, ({ outcome, provider, type, reason }) => `${outcome} ${provider} ${type} ${reason}`).values(),
  ].flatMap((same) =>
    same
      .slice(0, 1)
      .map(({ outcome, provider, type, reason }) => [
        outcome,
        `${provider} ${type}: ${same.map(({ id }) => id).join(', ')}${reason ? `: ${reason}` : ''}`,
      ]),
  );
  return table([...rows, ...cloudRows], '  ');
}

/** Data loss is shown for as long as the reader can still prevent it by withholding an approval or by cancelling. */
function renderHazardsOfRun({ phase, blockers, overrides, objects, cloud }: Status): Line[] {
  const isUndecided =
    phase === 'awaiting-approval' || phase === 'holding' || causesIn(blockers).includes('late-approval');
  const isPending = ({ outcome }: { outcome: string }): boolean => outcome === 'pending';
  const dataLoss = isUndecided ? dataLossIn(objects.filter(isPending), cloud.filter(isPending)) : undefined;
  const lines = phase === 'refused' ? [] : renderHazards({ overrides, dataLoss });
  return lines.length > 0 ? [...lines, []] : [];
}

function renderDeciders({ requestedBy, approvedBy, cancelledBy }: Status): Line[] {
  const deciders = [
    ...(approvedBy ? [`approved by ${approvedBy.join(' and ')}`] : []),
    ...(cancelledBy ? [`cancelled by ${cancelledBy}`] : []),
  ];
  return [[['dim', [`Requested by ${requestedBy}`, ...deciders].join(', ')]]];
}

export function renderStatus(status: Status, withObjects = true): Line[] {
  const { run, phase, target, cluster, blockers, notes, objects, cloud } = status;
  const next = nextMove(status);
  const nothing =
    phase === 'succeeded' &&
    cloud.length === 0 &&
    objects.every(({ outcome }) => outcome === 'absent' || outcome === 'kept');
  return [
    [`Run ${run} `, phaseSpan(phase), ` (${tookOf(status)}): ${target} on ${cluster.name}`],
    ...renderReason(status.reason),
    ...(phase === 'refused' ? [] : renderDeciders(status)),
    ...renderHazardsOfRun(status),
    ...(status.progress?.length && phase === 'running' ? renderProgress(status).map((line) => ['  ', ...line]) : []),
    ...(status.partOf ? [[`  Step ${status.partOf.step} of run ${status.partOf.run}`]] : []),
    ...(phase === 'refused' ? [] : renderStepOutcomes(status, phaseSpan)),
    ...(withObjects && phase !== 'refused' ? renderOutcomes(status) : []),
    ...renderBlockers(blockers),
    ...notes.map((note): Line => ['  ', ['yellow', 'note: '], note]),
    ...(phase === 'awaiting-approval' ? [[`winddown plan ${run} shows the plan. To approve it:`]] : []),
    ...(next || nothing ? [[next ?? 'There was nothing to delete in the cluster.']] : []),
  ];
}

export function renderRuns(runs: ListedRun[]): Line[] {
  const titles = header('RUN', 'PHASE', 'CAUSE', 'STARTED', 'TOOK', 'REQUESTER', 'PROFILE', 'CLUSTER', 'TARGET');
  if (runs.some(({ reason }) => reason)) titles.push(...header('REASON'));
  const rows = runs.map((each) => [
    each.run,
    phaseSpan(each.phase),
    causesIn(each.blockers).join(',') || '-',
    `${each.startedAt.slice(0, 19)}Z`,
    tookOf(each),
    each.requestedBy,
    each.profile,
    each.cluster.name,
    each.target,
    each.reason ?? '',
  ]);
  return table([titles, ...rows]);
}
