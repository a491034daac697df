import { answerQuestion } from '../diagnosis/survey.ts';
import { withCluster } from '../kube/session.ts';
import type { Blocker } from '../model/blocker.ts';
import { messageOf } from '../model/errors.ts';
import { type ClusterQuestion, type Explanation, Question } from '../model/explanation.ts';
import { parseInput } from '../model/input.ts';
import { isFinal } from '../model/phase.ts';
import { DEFAULT_PROFILE, needsSharedTemporal } from '../model/profiles.ts';
import type { Status } from '../model/receipt.ts';
import { blockerOfStep, stepTitle } from '../model/sequence.ts';
import type { ClientContext } from './context.ts';

const MOST_STEPS = 5;
const MOST_AWAITED_OF_A_KIND = 5;

type Knowledge = Pick<Question, 'integrations'>;

/** A few of each kind of the objects that are terminating, or that belong to the run's current wave. */
function awaitedBy({ objects }: Status): ClusterQuestion['awaited'] {
  const pending = objects.filter(({ outcome }) => outcome === 'terminating' || outcome === 'pending');
  const due = pending.toSorted((a, b) => (a.wave ?? 0) - (b.wave ?? 0));
  const awaited = due.filter(({ outcome, wave }) => outcome === 'terminating' || wave === due[0]?.wave);
  return [...Map.groupBy(awaited, ({ kind }) => kind).values()]
    .flatMap((some) => some.slice(0, MOST_AWAITED_OF_A_KIND))
    .flatMap(({ group, kind, namespace, name, uid }) => (uid ? [{ group, kind, namespace, name, uid }] : []));
}

/** A run diagnoses itself only once its grace period is over. Until then, the client or a worker reads the cluster. */
async function diagnoseNow(
  client: ClientContext,
  status: Status,
  options: Knowledge,
): Promise<Pick<Explanation, 'blockers' | 'notes'>> {
  const { profile, cluster } = status;
  const notes = (status.progress ?? []).map(
    ({ step, waitingFor }) => `${step}${waitingFor ? `: waiting for ${waitingFor}` : ''}, within its grace period.`,
  );
  // No kubeconfig or profile stands for its cluster.
  if (cluster.isTarget) return { blockers: [], notes };
  const question = { ...options, awaited: awaitedBy(status) };
  try {
    const config = client.shared
      ? client.configBesideWorkers(profile)
      : (client.configForResume(cluster.name) ?? client.localConfig());
    const { blockers } = config
      ? await withCluster(config, client.env, (kube) =>
          answerQuestion(kube, cluster, question, { kubeconfig: client.kubeconfig }),
        )
      : await (await client.temporal()).diagnose(question, profile, cluster);
    return { blockers, notes };
  } catch (error) {
    return { blockers: [], notes: [...notes, `Its cluster could not be read from here: ${messageOf(error)}`] };
  }
}

/** What holds up the first few steps of a sequence that are open. */
async function explainSteps(
  client: ClientContext,
  status: Status,
  options: Knowledge,
): Promise<Pick<Explanation, 'blockers' | 'notes'>> {
  const open = (status.sequence ?? []).filter(({ phase }) => phase !== 'pending' && !isFinal(phase));
  const explained = await Promise.all(
    open.slice(0, MOST_STEPS).map(async (step) => {
      if (!step.run) return { blockers: step.blockers.map((blocker) => blockerOfStep(step, blocker)), notes: [] };
      const { blockers, notes } = await explainRun(client, step.run, options);
      return {
        blockers: blockers.map((blocker) => blockerOfStep(step, blocker)),
        notes: notes.map((note) => `${stepTitle(step)}: ${note}`),
      };
    }),
  );
  const message = `it waits until ${status.holdUntil}`;
  const waiting: Blocker[] = status.holdUntil
    ? [{ cause: 'holding', message, fix: 'Wait: it continues by itself.' }]
    : [];
  const more =
    open.length > MOST_STEPS ? [`${open.length - MOST_STEPS} more are open: winddown status ${status.run}`] : [];
  return {
    blockers: [...waiting, ...explained.flatMap(({ blockers }) => blockers)],
    notes: [...explained.flatMap(({ notes }) => notes), ...more],
  };
}

async function explainRun(client: ClientContext, name: string, options: Knowledge): Promise<Explanation> {
  const status = await (await client.runs()).status(name);
  const { run, phase, reason, blockers, notes, unread, digest } = status;
  const own = { run, phase, reason, objects: [], blockers, notes, unread };
  if (phase === 'running' && status.sequence) return { ...own, ...(await explainSteps(client, status, options)) };
  if (phase === 'running') return { ...own, ...(await diagnoseNow(client, status, options)) };
  const waits = {
    'awaiting-approval': { message: 'its plan waits for approval', fix: `winddown approve ${run} --digest ${digest}` },
    holding: { message: `it is on hold until ${status.holdUntil}`, fix: 'Wait: it begins by itself.' },
    paused: { message: 'it has been paused', fix: `winddown resume ${run}` },
  };
  if (!(phase in waits)) return own;
  const cause = phase as keyof typeof waits;
  return { ...own, blockers: [{ cause, ...waits[cause] }, ...blockers] };
}

export async function why(client: ClientContext, input: Question): Promise<Explanation> {
  const { run, profile, ...question } = parseInput(Question, input);
  if (run !== undefined) return explainRun(client, run, { integrations: question.integrations });
  if (!client.shared && (profile ?? DEFAULT_PROFILE) !== DEFAULT_PROFILE) throw needsSharedTemporal('profile');
  const config = client.shared ? client.configBesideWorkers(profile) : client.localConfig();
  if (!config) return (await client.temporal()).diagnose(question, profile);
  return withCluster(config, client.env, (kube, { cluster }) =>
    answerQuestion(kube, cluster, question, { kubeconfig: client.kubeconfig, catalog: kube.knownCatalog }),
  );
}
