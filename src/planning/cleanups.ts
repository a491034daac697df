import type { CleanupSession, Leftovers } from '../clouds/cleanup.ts';
import type { OpenCleanup } from '../clouds/open.ts';
import { badField, InputError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Entry, ExecutionPlan } from '../model/plan.ts';
import { redact } from '../model/secrets.ts';
import { cleanupStepId } from '../model/single-views.ts';
import { type StepOf, TIER } from '../model/steps.ts';
import { someOf } from '../model/text.ts';
import type { WantedCleanup } from './targets/scope.ts';

type Planned = Pick<ExecutionPlan, 'cleanups' | 'cloud' | 'steps' | 'notes'> & {
  /** Whether there is any resource at all, be it one to delete or one that stays. */
  foundAny: boolean;
};

type CleanupStep = StepOf<'cleanup'>;

const MAX_IDS_IN_NOTE = 20;

function notesOn(provider: string, { resources, unchecked }: Leftovers): string[] {
  const alike = Map.groupBy(resources, ({ type, reason }) => `${type} ${reason}`).values();
  const staying = [...alike].map((some) => {
    const ids = someOf(
      some.map(({ id }) => id),
      MAX_IDS_IN_NOTE,
    );
    return `The run does not delete ${provider} ${some[0]?.type} ${ids}: ${some[0]?.reason}`;
  });
  return [...staying, ...unchecked];
}

function stepsOf(
  provider: string,
  { stages, action }: CleanupSession,
  gracePeriodMs: number | undefined,
  tier: number,
): CleanupStep[] {
  const step = (stage: string | undefined, after: string[]): CleanupStep => ({
    id: cleanupStepId(provider, stage),
    type: 'cleanup',
    tier: action ? TIER.actions : tier,
    summary: stage ? `Clean up ${provider}: ${stage}` : `Confirm that nothing is left in ${provider}`,
    gracePeriodMs,
    provider,
    stage,
    after: after.map((name) => cleanupStepId(provider, name)),
  });
  if (action) return stages.map(({ name, after }) => ({ ...step(name, after), summary: `Run action ${provider}` }));
  const names = stages.map(({ name }) => name);
  return [...stages.map(({ name, after }) => step(name, after)), step(undefined, names)];
}

const isAction = ({ tier }: CleanupStep): boolean => tier === TIER.actions;

/** Makes each cleanup wait for the one that is listed before it. Actions follow all the others, also as listed. */
function inOrder(stepsByCleanup: CleanupStep[][]): CleanupStep[] {
  const ordered = stepsByCleanup
    .filter((steps) => steps.length > 0)
    .sort((a, b) => Number(a.some(isAction)) - Number(b.some(isAction)));
  return ordered.flatMap((steps, at) => {
    const previous = (ordered[at - 1] ?? []).map(({ id }) => id);
    return steps.map((step) => ({ ...step, after: [...step.after, ...previous] }));
  });
}

/** Says so wherever the order is not the listed one. */
function notesOnOrder(listed: CleanupStep[]): string[] {
  const lastRemoval = listed.findLastIndex((step) => !isAction(step));
  const early = listed.filter((step, at) => isAction(step) && at < lastRemoval);
  return [...new Set(early.map(({ provider }) => provider))].map(
    (action) =>
      `Action ${action} is listed before cleanup ${listed[lastRemoval]?.provider}, but runs after it: actions always run last.`,
  );
}

/** What a cleanup is opened with. */
export const withFindings = (scope: unknown, findings: object | undefined): unknown =>
  findings ? { ...(scope as object), ...findings } : scope;

/** A plan's cleanups, with the findings that its target gives now. */
export function updateFindings(
  { cleanups, objects }: ExecutionPlan,
  wanted: WantedCleanup[] = [],
): Planned['cleanups'] {
  return cleanups.map((cleanup) => {
    const findings = wanted.find(({ provider }) => provider === cleanup.provider)?.findings?.(objects);
    return findings ? { ...cleanup, findings } : cleanup;
  });
}

interface CleanupPlanning {
  checkPermissions: boolean;
  silenceMs: number;
  /** The tier of those that are not actions. */
  tier: number;
  /** For those that have findings. */
  objects: Entry[];
}

/** Checks each cleanup's credentials, and lists what it would remove. */
export async function planCleanups(
  wanted: WantedCleanup[],
  open: OpenCleanup,
  { checkPermissions, silenceMs, tier, objects }: CleanupPlanning,
): Promise<Planned> {
  const planned: Planned = { cleanups: [], cloud: [], steps: [], notes: [], foundAny: false };
  const stepsByCleanup: CleanupStep[][] = [];
  for (const { provider, scope, planningScope, gracePeriodMs, findings: findingsFrom } of wanted) {
    if (planned.cleanups.some((other) => other.provider === provider)) {
      throw badField('cleanups', `${provider} is named twice`);
    }
    const findings = findingsFrom?.(objects);
    const session = await open(provider, withFindings(planningScope ?? scope, findings), silenceMs);
    try {
      const found = await Promise.all(session.stages.map(({ name }) => session.discover(name, [])));
      if (checkPermissions) await session.checkPermissions?.(found.flat());
      const leftovers = (await session.leftovers?.(found.flat())) ?? { resources: [], unchecked: [] };
      planned.notes.push(...notesOn(provider, leftovers).map(redact));
      planned.foundAny ||= found.flat().length + leftovers.resources.length > 0;
      planned.cloud = planned.cloud.concat(found.flat().map((resource) => ({ ...resource, provider })));
      planned.cleanups.push({ provider, scope, account: session.account, ...(findings && { findings }) });
      stepsByCleanup.push(stepsOf(provider, session, gracePeriodMs, tier));
    } finally {
      session.close?.();
    }
  }
  planned.steps = inOrder(stepsByCleanup);
  planned.notes.push(...notesOnOrder(stepsByCleanup.flat()));
  if (planned.cloud.length > LIMITS.cloudResources) {
    throw new InputError(`the scope has more than the limit of ${LIMITS.cloudResources} cloud resources`);
  }
  return planned;
}
