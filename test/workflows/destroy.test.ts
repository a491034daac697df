// The tests share one file so that they share one server, and their waits overlap.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/common';
import { describe, expect, it, vi } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { startRun, useWorkflowEnvironment } from './harness.ts';
import { BLOCKER, FINALIZER, StubActivities } from './stub-activities.ts';

vi.setConfig({ maxConcurrency: 16 });
useWorkflowEnvironment();

const HOUR_MS = 3600_000;
const BOTH_STEPS = ['workloads', 'config'];
const unapproved = { autoApprove: false };
const blockSoon = { gracePeriodMs: 200 };

const stuck = (options = {}) => new StubActivities({ held: ['workloads'], ...options });
const phaseOf = async (run) => (await run.result()).summary.phase;
const activitiesOf = ({ calls }: StubActivities) => [...new Set(calls.map(({ name }) => name))];
const durationOf = ({ startedAt, finishedAt = '' }) => Date.parse(finishedAt) - Date.parse(startedAt);

async function expectEnding(run, phase: string, ...causes: string[]) {
  const { summary } = await run.result();
  expect([summary.phase, ...summary.blockers.map(({ cause }) => cause)]).toEqual([phase, ...causes]);
  return summary;
}

describe.concurrent('approval', () => {
  it('takes the steps in order once the plan is approved, and none before', async () => {
    const stubs = new StubActivities();
    const run = await startRun(stubs, unapproved);
    await run.reaches('awaiting-approval', { digest: 'first' });
    await expect(run.decide('approve', { digest: 'another' })).rejects.toThrow('has digest first');
    await expect(run.decide('resume')).rejects.toThrow('waits for approval');
    expect(activitiesOf(stubs)).toEqual(['plan']);

    await run.decide('approve', { digest: 'first' });
    expect(await run.result()).toMatchObject({ summary: { phase: 'succeeded' }, outcomes: 'dd', done: BOTH_STEPS });
    expect(stubs.deleted).toEqual(BOTH_STEPS);
    expect((await run.published()).phase).toBe('succeeded');
  });

  it('asks again if the plan has changed while it waited', async () => {
    const stubs = new StubActivities();
    const run = await startRun(stubs, unapproved);
    await run.reaches('awaiting-approval');
    stubs.digest = 'second';
    await run.decide('approve', { digest: 'first' });
    await run.reaches('awaiting-approval', { digest: 'second' });
    expect(activitiesOf(stubs)).toEqual(['plan']);

    await run.decide('approve', { digest: 'second' });
    expect(await phaseOf(run)).toBe('succeeded');
  });

  it.for([
    ['first', 'succeeded', [], BOTH_STEPS],
    ['another', 'refused', ['plan-changed'], []],
  ] as const)('given the expected digest "%s", ends as %s', async ([expectPlan, phase, causes, deleted]) => {
    const stubs = new StubActivities();
    await expectEnding(await startRun(stubs, { ...unapproved, expectPlan }), phase, ...causes);
    expect(stubs.deleted).toEqual(deleted);
  });

  it('turns down a decision that has expired or is for another run', async () => {
    const run = await startRun(new StubActivities(), unapproved);
    await run.reaches('awaiting-approval');
    await expect(run.decide('approve', { digest: 'first', expiresAt: Date.now() - HOUR_MS })).rejects.toThrow(
      'expired',
    );
    await expect(run.decide('approve', { digest: 'first', run: 'another' })).rejects.toThrow('another run');
    expect(await run.state()).toMatchObject({ summary: { phase: 'awaiting-approval' }, decisions: [] });
  });

  it('ends as refused when the planner refuses', async () => {
    const stubs = new StubActivities();
    stubs.intercept = () => ({ refusals: [{ cause: 'protected', message: 'it is protected', fix: '' }] });
    await expectEnding(await startRun(stubs), 'refused', 'protected');
    expect(activitiesOf(stubs)).toEqual(['plan']);
  });

  it('refuses a new run that brings its own approved plan', async () => {
    const stubs = new StubActivities();
    const { playbook, steps } = stubs.plan();
    const state = { playbook, pending: steps, approved: { digest: 'first', objects: 2, cloud: 0 } };
    await expectEnding(await startRun(stubs, {}, state), 'refused', 'bad-input');
    expect(stubs.calls).toEqual([]);
  });

  it('holds a step that asks for a late approval until its digest is approved', async () => {
    const stubs = new StubActivities();
    const late = {
      blockers: [{ cause: 'late-approval', message: 'a claim is new', fix: '' }],
      asked: { digest: 'late', objects: 3, cloud: 0 },
    };
    stubs.intercept = (_, { step, approved }) => (step === 'config' && approved.objects < 3 ? late : undefined);
    const run = await startRun(stubs);
    await run.reaches('blocked', { digest: 'late' });
    await expect(run.decide('approve', { digest: 'first' })).rejects.toThrow('has digest late');
    expect(stubs.deleted).toEqual(['workloads']);

    await run.decide('approve', { digest: 'late' });
    expect([await phaseOf(run), stubs.deleted]).toEqual(['succeeded', BOTH_STEPS]);
  });
});

describe.concurrent('a request that joins', () => {
  it('approves the plan as it is now', async () => {
    const stubs = new StubActivities();
    const run = await startRun(stubs, unapproved);
    await run.reaches('awaiting-approval', { digest: 'first' });
    stubs.digest = 'second';
    await run.decide('join', { terms: { approve: true } });
    expect([(await expectEnding(run, 'succeeded')).digest, stubs.deleted]).toEqual(['second', BOTH_STEPS]);
  });

  it('gives the open run its own grace period and its own time to give up', async () => {
    const stubs = stuck();
    const run = await startRun(stubs);
    await stubs.untilWaiting();
    await run.decide('join', { terms: blockSoon });
    await run.reaches('blocked');
    await run.decide('join', { terms: { giveUpAfterMs: 100 } });
    await expectEnding(run, 'failed', 'gave-up', 'finalizer');
  });
});

describe.concurrent('expiry', () => {
  it('cancels a run whose approval ran out while no worker was up', async () => {
    const stubs = new StubActivities();
    stubs.intercept = (name) => (name === 'plan' ? { ...stubs.plan(), voided: 'expired' } : undefined);
    const run = await startRun(stubs);
    const { startedAt } = await expectEnding(run, 'cancelled', 'expired');
    expect((stubs.calls[0].input.approval.expiresAt - Date.parse(startedAt)) / HOUR_MS).toBeCloseTo(1, 1);
    expect(activitiesOf(stubs)).toEqual(['plan']);
  });

  it('cancels a run that nobody approves in time', async () => {
    const stubs = new StubActivities();
    const summary = await expectEnding(
      await startRun(stubs, { ...unapproved, giveUpAfterMs: 1500 }),
      'cancelled',
      'expired',
    );
    expect(durationOf(summary)).toBeGreaterThanOrEqual(1500);
    expect(activitiesOf(stubs)).toEqual(['plan']);
  });

  it('waits a day for approval if the run is never to give up', async () => {
    const run = await startRun(new StubActivities(), { ...unapproved, giveUpAfterMs: undefined });
    await run.reaches('awaiting-approval');
    const { events } = await run.handle.fetchHistory();
    const timer = events.findLast((event) => event.timerStartedEventAttributes).timerStartedEventAttributes;
    expect(Number(timer.startToFireTimeout.seconds) / 3600).toBeCloseTo(24, 1);
  });
});

describe.concurrent('hold', () => {
  it('plans again after the hold, and only then takes a step', async () => {
    const stubs = new StubActivities();
    expect(await phaseOf(await startRun(stubs, { holdMs: 1500 }))).toBe('succeeded');
    const [before, after, step] = stubs.calls;
    expect([before.name, after.name, step.name]).toEqual(['plan', 'plan', 'delete']);
    expect(after.at - before.at).toBeGreaterThanOrEqual(1400);
  });

  it('needs approval of a plan that changed during the hold, and does not hold again', async () => {
    const stubs = new StubActivities();
    stubs.intercept = () => {
      if (stubs.calls.length > 1) stubs.digest = 'second';
      return undefined;
    };
    const run = await startRun(stubs, { holdMs: 500 });
    await run.reaches('awaiting-approval', { digest: 'second' });
    expect(activitiesOf(stubs)).toEqual(['plan']);

    await run.decide('approve', { digest: 'second' });
    expect(await phaseOf(run)).toBe('succeeded');
    // One plan on each side of the hold, and one after the approval. A second hold would bring a fourth.
    expect(stubs.callsOf('plan')).toHaveLength(3);
  });

  it('after a notice, takes the plan as it is by then, and asks nobody', async () => {
    const stubs = new StubActivities();
    stubs.intercept = (name) => {
      if (name === 'plan' && stubs.callsOf('plan').length > 1) stubs.digest = 'second';
    };
    const { summary } = await (await startRun(stubs, {}, {}, { notice: { uid: 'root', forMs: 500 } })).result();
    expect(summary).toMatchObject({ phase: 'succeeded', digest: 'second' });
    expect(stubs.callsOf('delete')[0].at - stubs.callsOf('plan')[0].at).toBeGreaterThanOrEqual(500);
  });

  it('says when the hold ends, and cannot be cut short by resume', async () => {
    const run = await startRun(new StubActivities(), { holdMs: HOUR_MS });
    const { startedAt, holdUntil } = await run.reaches('holding');
    expect((Date.parse(holdUntil) - Date.parse(startedAt)) / HOUR_MS).toBeCloseTo(1, 1);
    await expect(run.decide('resume')).rejects.toThrow(`on hold until ${holdUntil}`);
  });
});

describe.concurrent('the grace period', () => {
  it('interrupts a wait that outlasts it and blocks the run, which goes on by itself when the blocker clears', async () => {
    const stubs = stuck();
    const run = await startRun(stubs, { gracePeriodMs: 3000 });
    await run.reaches('blocked', { blockers: [BLOCKER] });
    const overdue = stubs.calls.find(({ input }) => input.overdue);
    expect(overdue.at - stubs.calls[0].at).toBeGreaterThanOrEqual(2900);
    expect(stubs.deleted).toEqual([]);

    stubs.held.clear();
    await expectEnding(run, 'succeeded');
    expect(activitiesOf(stubs)).toEqual(['plan', 'delete']);
  });

  it('does not block a run whose wait ends within it', async () => {
    const stubs = stuck();
    const run = await startRun(stubs);
    await stubs.untilWaiting();
    expect((await run.published()).phase).toBe('running');
    await expect(run.decide('force', { finalizer: FINALIZER })).rejects.toThrow('not blocked');

    stubs.held.clear();
    expect(await phaseOf(run)).toBe('succeeded');
    expect(stubs.calls.filter(({ input }) => input.overdue)).toEqual([]);
  });

  it("is replaced by a step's own", async () => {
    const stubs = stuck();
    const plan = stubs.plan();
    const steps = plan.steps.map((step) => ({ ...step, ...blockSoon }));
    stubs.intercept = (name) => (name === 'plan' ? { ...plan, steps } : undefined);
    await (await startRun(stubs)).reaches('blocked', { blockers: [BLOCKER] });
  });

  it('shows an error that outlasts it as a blocker', async () => {
    const stubs = new StubActivities();
    stubs.intercept = (name) => {
      if (name === 'delete') throw ApplicationFailure.nonRetryable('the server is down');
      return undefined;
    };
    const run = await startRun(stubs, blockSoon);
    await run.reaches('blocked', { blockers: [{ cause: 'error', message: 'the server is down' }] });

    stubs.intercept = () => undefined;
    await run.decide('resume');
    expect(await phaseOf(run)).toBe('succeeded');
  });

  it('leaves a finalizer alone until someone forces it', async () => {
    const stubs = stuck();
    const run = await startRun(stubs, blockSoon);
    await run.reaches('blocked');
    expect(stubs.callsOf('force')).toEqual([]);
    await expect(run.decide('force', { finalizer: 'example.com/another' })).rejects.toThrow(
      'none of its blocked objects',
    );

    await run.decide('force', { finalizer: FINALIZER });
    expect((await expectEnding(run, 'succeeded')).notes).toEqual([`stripped ${FINALIZER}`]);
  });
});

describe.concurrent('giving up', () => {
  it('fails a run that stays blocked, reads what is left, and forces nothing', async () => {
    const stubs = stuck();
    const run = await startRun(stubs, { ...blockSoon, giveUpAfterMs: 3000 });
    expect(durationOf(await expectEnding(run, 'failed', 'gave-up', 'finalizer'))).toBeGreaterThanOrEqual(3000);
    expect(activitiesOf(stubs)).toEqual(['plan', 'delete', 'settle']);
    expect([(await run.result()).outcomes, stubs.deleted]).toEqual(['tp', []]);
  });

  it('starts its clock again when a step finishes', async () => {
    const stubs = stuck({ held: BOTH_STEPS });
    const run = await startRun(stubs, blockSoon);
    await run.reaches('blocked');
    const first = (await run.state()).blockedSince;
    stubs.held.delete('workloads');
    await run.decide('resume');
    await eventually(async () => expect((await run.state()).blockedSince).toBeGreaterThan(first));
  });

  it('tells each step when it is too late to act, and fails if one finds that it is', async () => {
    const stubs = new StubActivities();
    stubs.intercept = (name) => (name === 'delete' ? { declined: 'too-late' } : undefined);
    await expectEnding(await startRun(stubs), 'failed', 'gave-up');
    const [{ input, at }, ...later] = stubs.callsOf('delete');
    // The grace period of an hour comes first, and then the hour until it gives up.
    expect((input.giveUpAt - at) / HOUR_MS).toBeCloseTo(2, 1);
    expect(later).toEqual([]);
  });

  it('fails at once on a blocker that cannot clear', async () => {
    const stubs = new StubActivities();
    const fatal = { fatal: true, blockers: [{ cause: 'hook-failed', message: 'the hook failed', fix: '' }] };
    stubs.intercept = (name) => (name === 'delete' ? fatal : undefined);
    await expectEnding(await startRun(stubs), 'failed', 'hook-failed');
    expect(stubs.calls.map(({ name }) => name)).toEqual(['plan', 'delete', 'settle']);
  });
});

describe.concurrent('pause', () => {
  it('returns once the step in flight has stopped, and takes no step until resume', async () => {
    const stubs = stuck();
    const run = await startRun(stubs);
    await stubs.untilWaiting();
    await run.decide('pause');
    expect([stubs.inFlight, (await run.published()).phase]).toEqual([0, 'paused']);

    const calls = stubs.calls.length;
    stubs.held.clear();
    await sleep(1000);
    expect(stubs.calls).toHaveLength(calls);
    await run.decide('resume');
    expect([await phaseOf(run), stubs.deleted]).toEqual(['succeeded', BOTH_STEPS]);
  });

  it('keeps a blocked run from giving up', async () => {
    const stubs = stuck();
    const giveUpAfterMs = 8000;
    const run = await startRun(stubs, { ...blockSoon, giveUpAfterMs });
    await run.reaches('blocked');
    await run.decide('pause');
    await sleep(giveUpAfterMs);
    await run.decide('resume');
    expect((await run.published()).phase).toBe('blocked');

    stubs.held.clear();
    expect(await phaseOf(run)).toBe('succeeded');
  });

  it('keeps an approved run from beginning', async () => {
    const stubs = new StubActivities();
    const run = await startRun(stubs, unapproved);
    await run.reaches('awaiting-approval');
    await run.decide('pause');
    await run.decide('approve', { digest: 'first' });
    await sleep(1000);
    expect([(await run.published()).phase, activitiesOf(stubs)]).toEqual(['paused', ['plan']]);

    await run.decide('resume');
    expect(await phaseOf(run)).toBe('succeeded');
  });
});

describe.concurrent('cancel', () => {
  it.for([
    ['awaiting-approval', unapproved],
    ['holding', { holdMs: HOUR_MS }],
  ] as const)('ends a run that is %s without touching anything', async ([phase, settings]) => {
    const stubs = new StubActivities();
    const run = await startRun(stubs, settings);
    await run.reaches(phase);
    await run.decide('cancel');
    await expectEnding(run, 'cancelled');
    expect(activitiesOf(stubs)).toEqual(['plan']);
  });

  it.for([
    ['the decision', (run) => run.decide('cancel')],
    ["Temporal's own cancellation", (run) => run.handle.cancel()],
  ] as const)('by %s stops the step in flight, and then reads what is left', async ([, cancel]) => {
    const stubs = stuck();
    let inFlightAtSettle: number;
    stubs.intercept = (name) => {
      if (name === 'settle') inFlightAtSettle = stubs.inFlight;
      return undefined;
    };
    const run = await startRun(stubs);
    await stubs.untilWaiting();
    await cancel(run);
    expect(await run.result()).toMatchObject({ summary: { phase: 'cancelled' }, outcomes: 'tp' });
    expect([inFlightAtSettle, stubs.deleted]).toEqual([1, []]);
  });

  it('ends a paused run, and notes it if what is left cannot be read', async () => {
    const stubs = stuck();
    stubs.intercept = (name) => {
      if (name === 'settle') throw ApplicationFailure.nonRetryable('the server is down');
      return undefined;
    };
    const run = await startRun(stubs, blockSoon);
    await run.reaches('blocked');
    await run.decide('pause');
    await run.decide('cancel');
    expect((await expectEnding(run, 'cancelled')).notes).toEqual([expect.stringContaining('the server is down')]);
  });
});

describe.concurrent('continue-as-new', () => {
  it('plans once, takes each step once, and carries a paged plan into each execution', async () => {
    const steps = ['a', 'b', 'c', 'd', 'e', 'f'];
    const stubs = new StubActivities({ steps, paged: true });
    const run = await startRun(stubs, { mostEvents: 10 });
    expect(await run.result()).toMatchObject({
      summary: { phase: 'succeeded', digest: 'first' },
      done: steps,
      outcomes: 'dddddd',
    });
    expect([await run.hasContinuedAsNew(), stubs.callsOf('plan').length, stubs.deleted]).toEqual([true, 1, steps]);
    expect((await run.result()).playbook).toMatchObject({ execution: (await run.handle.describe()).runId });
  });

  it('blocks while the plan cannot be carried over, and goes on once it can', async () => {
    const steps = ['a', 'b', 'c', 'd', 'e', 'f'];
    const stubs = new StubActivities({ steps, paged: true });
    stubs.intercept = (name) => {
      if (name === 'carry') throw ApplicationFailure.nonRetryable('the history is out of reach');
      return undefined;
    };
    const run = await startRun(stubs, { mostEvents: 10 });
    const { blockers } = await run.reaches('blocked');
    expect(blockers).toMatchObject([{ cause: 'error', message: expect.stringContaining('out of reach') }]);
    expect(stubs.calls.at(-1).name).toBe('carry');

    stubs.intercept = () => undefined;
    const { summary, playbook } = await run.result();
    expect([summary.phase, stubs.deleted]).toEqual(['succeeded', steps]);
    expect(playbook).toMatchObject({ execution: (await run.handle.describe()).runId });
  });

  it('keeps the blockers, the clock for giving up, the decisions taken and the memo', async () => {
    const stubs = stuck();
    const run = await startRun(stubs, { ...blockSoon, mostEvents: 40 });
    await run.reaches('blocked');
    const { blockedSince } = await run.state();
    await run.decide('resume', { id: 'once' });
    while (!(await run.hasContinuedAsNew())) await run.decide('resume');

    expect((await run.handle.describe()).memo).toMatchObject({
      scope: 'scope',
      summary: { phase: 'blocked', blockers: [BLOCKER] },
    });
    expect((await run.state()).blockedSince).toBe(blockedSince);
    await expect(run.decide('resume', { id: 'once' })).rejects.toThrow('taken already');
    stubs.held.clear();
    expect([await phaseOf(run), stubs.deleted]).toEqual(['succeeded', BOTH_STEPS]);
  });

  it('keeps a paused run paused', async () => {
    const stubs = stuck();
    const run = await startRun(stubs, { ...blockSoon, mostEvents: 60 });
    await run.reaches('blocked');
    await run.decide('pause');
    const { runId } = await run.handle.describe();
    stubs.held.clear();
    while ((await run.handle.describe()).runId === runId) await run.decide('pause');

    await sleep(1000);
    expect([(await run.published()).phase, stubs.deleted]).toEqual(['paused', []]);
    await run.decide('resume');
    expect(await phaseOf(run)).toBe('succeeded');
  });
});

it.concurrent.for([
  [true, '15'],
  [false, '6'],
])(
  'with fewHeartbeats %s, a long wait has a heartbeat timeout of %s s, and a brief call one of 6 s',
  async ([fewHeartbeats, seconds]) => {
    const stubs = new StubActivities({ steps: ['config'], held: ['config'] });
    const run = await startRun(stubs, { fewHeartbeats: fewHeartbeats as boolean });
    await stubs.untilWaiting();
    stubs.held.clear();
    await run.result();

    const { events } = await run.handle.fetchHistory();
    const timeouts = events.flatMap(
      (event) => event.activityTaskScheduledEventAttributes?.heartbeatTimeout.seconds ?? [],
    );
    expect(timeouts.map(String)).toEqual(['6', '6', seconds]);
  },
);
