import type { FastifyInstance, FastifyReply } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import * as z from 'zod';
import type { RunHandle, Snapshot, Winddown } from '../client.ts';
import type { CallerCluster } from '../model/caller-cluster.ts';
import { badField, ConflictError, InputError } from '../model/errors.ts';
import { Explanation, Question } from '../model/explanation.ts';
import { maySeePlannerInput } from '../model/namespace-globs.ts';
import { Plan } from '../model/plan.ts';
import { RunSummary, Status } from '../model/receipt.ts';
import { errorOf } from '../model/refusal.ts';
import { Timeline } from '../model/timeline.ts';
import { Request } from '../targets/request.ts';
import { authorizeRequest, authorizeRun, type RunAction } from './access.ts';
import { authorizeCallerCluster } from './caller-cluster.ts';
import { sendEvents } from './events.ts';
import { fieldsOf, HttpError } from './problems.ts';
import {
  Approval,
  answers,
  CallerQuery,
  Cancellation,
  Explained,
  ExplainQuery,
  ExportQuery,
  Force,
  ListQuery,
  NoBody,
  PlanQuery,
  RunPage,
  RunParams,
  SnapshotAnswer,
  SnapshotQuery,
  StartedRun,
  StartHeaders,
  Undo,
} from './schemas.ts';
import { answerWhy } from './why.ts';

/** How long a POST waits for its run to plan, so that a refusal is not taken for acceptance. */
const PLANNING_MS = 10_000;

async function planned(run: RunHandle, closing: AbortSignal): Promise<Snapshot> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), PLANNING_MS);
  const signal = AbortSignal.any([closing, deadline.signal]);
  try {
    for await (const snapshot of run.follow(signal)) if (snapshot.phase !== 'planning') return snapshot;
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
  return run.snapshot();
}

function refusal({ run, blockers }: Snapshot): HttpError {
  const error = errorOf(blockers);
  return error instanceof InputError
    ? new HttpError(400, error.message, { run, errors: fieldsOf(error) })
    : new HttpError(422, error.message, { run, blockers });
}

/** The header's standard puts the key in quotes, but most clients send it bare. */
function keyOf(header: string | undefined, inBody: string | undefined): string | undefined {
  const inHeader = header?.replace(/^"(.*)"$/, '$1');
  if (inHeader !== undefined && inBody !== undefined && inHeader !== inBody)
    throw badField('key', 'differs from the Idempotency-Key header');
  return inHeader ?? inBody;
}

export function addRoutes(server: FastifyInstance, client: Winddown, closing: AbortSignal): void {
  const app = server.withTypeProvider<ZodTypeProvider>();
  const about = (operationId: string, summary: string, successes: Record<number, object>) => ({
    operationId,
    summary,
    response: answers(successes),
  });

  app.post(
    '/v1/plans',
    { schema: { ...about('plan', 'Show what a run would do', { 200: Plan }), body: Request, querystring: PlanQuery } },
    ({ caller, body, query }) => {
      const requester = authorizeRequest(caller, 'plan', body);
      const callerCluster = authorizeCallerCluster(caller, body, query.callerCluster);
      return client.plan(body, { ...requester, callerCluster, rehearse: query.dryRun === 'server' });
    },
  );

  const explaining = about('explain', 'Say why a plan would delete or keep one object', { 200: Explained });
  app.post(
    '/v1/plans/explain',
    { schema: { ...explaining, body: Request, querystring: ExplainQuery } },
    ({ caller, body, query }) => {
      const requester = authorizeRequest(caller, 'plan', body);
      const callerCluster = authorizeCallerCluster(caller, body, query.callerCluster);
      return client.explain(body, query.object, { ...requester, callerCluster, rehearse: query.dryRun === 'server' });
    },
  );

  app.post(
    '/v1/why',
    {
      schema: {
        ...about('why', 'Say why an object or a run is stuck', { 200: Explanation }),
        body: Question,
        querystring: CallerQuery,
      },
    },
    ({ caller, body, query }) => answerWhy(client, caller, body, query.callerCluster),
  );

  const start = async (
    request: Request,
    headers: z.infer<typeof StartHeaders>,
    reply: FastifyReply,
    claimed?: CallerCluster,
  ) => {
    const { caller } = reply.request;
    const requester = authorizeRequest(caller, 'destroy', request);
    const callerCluster = authorizeCallerCluster(caller, request, claimed);
    const key = keyOf(headers['idempotency-key'], request.key);
    const run = await client.destroy({ ...request, key }, { ...requester, callerCluster });
    reply.header('location', `/v1/runs/${run.name}`);
    const waits = !/\brespond-async\b/i.test(headers.prefer ?? '');
    const snapshot = await (waits ? planned(run, closing) : run.snapshot());
    if (waits && snapshot.phase === 'refused') throw refusal(snapshot);
    return reply.code(run.joined ? 200 : 202).send({ ...RunSummary.parse(snapshot), joined: run.joined });
  };
  const started = { 200: StartedRun, 202: StartedRun };
  const starting = about('destroy', 'Start a run (202), or join it (200)', started);
  app.post(
    '/v1/runs',
    { schema: { ...starting, body: Request, headers: StartHeaders, querystring: CallerQuery } },
    ({ body, headers, query }, reply) => start(body, headers, reply, query.callerCluster),
  );

  const undoing = about('undo', 'Start the undo of a run that had `undoFor`. It is a run of its own', started);
  app.post(
    '/v1/runs/:run/undo',
    { schema: { ...undoing, params: RunParams, body: Undo, headers: StartHeaders } },
    async ({ caller, params, body, headers }, reply) => {
      await authorizeRun(client, caller, 'read', params.run);
      return start(await client.undoRequest(params.run, body ?? {}), headers, reply);
    },
  );

  app.get(
    '/v1/runs',
    { schema: { ...about('list', 'List runs, a page at a time', { 200: RunPage }), querystring: ListQuery } },
    ({ caller, query: { phase, cause, requester, profile, cloudProfile, ...page } }) => {
      const filter = {
        phases: phase,
        causes: cause,
        requesters: requester,
        profiles: profile,
        cloudProfiles: cloudProfile,
      };
      return client.list({ ...page, ...filter, ...caller.limits });
    },
  );

  const read = (path: string, schema: ReturnType<typeof about>, answer: (run: RunHandle) => Promise<unknown>): void => {
    app.get(`/v1/runs/:run${path}`, { schema: { ...schema, params: RunParams } }, async (request) =>
      answer(await authorizeRun(client, request.caller, 'read', request.params.run)),
    );
  };
  read('', about('status', "A run's status, which is its receipt once it has ended", { 200: Status }), (run) =>
    run.status(),
  );
  read('/plan', about('runPlan', "A run's plan", { 200: Plan }), async (run) => {
    const plan = await run.plan();
    if (!plan) throw new ConflictError(`run ${run.name} has no plan`);
    return plan;
  });
  read('/history', about('history', 'What a run did, step by step', { 200: Timeline }), (run) => run.history());

  const polling = about('snapshot', "A run's receipt if it has ended, and otherwise its progress", {
    200: SnapshotAnswer,
  });
  app.get(
    '/v1/runs/:run/snapshot',
    { schema: { ...polling, params: RunParams, querystring: SnapshotQuery } },
    async ({ caller, params, query }) => (await authorizeRun(client, caller, 'read', params.run)).snapshot(query),
  );

  const exporting = about('export', "A run's whole history, as `winddown replay` reads it", { 200: z.looseObject({}) });
  app.get(
    '/v1/runs/:run/export',
    { schema: { ...exporting, params: RunParams, querystring: ExportQuery } },
    async ({ caller, params, query }) => {
      const run = await authorizeRun(client, caller, 'read', params.run);
      const withPlannerInput = maySeePlannerInput(caller.policy);
      return run.export({ withSteps: query.steps === 'true', withPlannerInput, withPlansOfOtherRuns: !caller.policy });
    },
  );

  const stream = {
    description: '`progress` events, then one `receipt`',
    content: { 'text/event-stream': { schema: z.string() } },
  };
  app.get(
    '/v1/runs/:run/events',
    { schema: { ...about('follow', 'Follow a run', { 200: stream }), params: RunParams }, exposeHeadRoute: false },
    async (request, reply) =>
      sendEvents(reply, await authorizeRun(client, request.caller, 'read', request.params.run), closing),
  );

  const steer = <Body>(
    action: RunAction,
    summary: string,
    body: z.ZodType<Body>,
    act: (run: RunHandle, body: Body) => Promise<unknown>,
  ): void => {
    const schema = { ...about(action, summary, { 200: Status }), params: RunParams, body };
    app.post(`/v1/runs/:run/${action}`, { schema }, async (request) => {
      const run = await authorizeRun(client, request.caller, action, request.params.run);
      await act(run, request.body as Body);
      return run.status();
    });
  };
  steer('approve', 'Approve the plan of a run that is waiting for approval', Approval, (run, body) =>
    run.approve(body?.digest),
  );
  steer('pause', 'Stop a run from making changes until it is resumed', NoBody, (run) => run.pause());
  steer('resume', 'Resume a paused run, or make a blocked run check again now', NoBody, (run) => run.resume());
  steer(
    'cancel',
    'End the run. Objects that are already terminating will still be deleted',
    Cancellation,
    async (run, body) => {
      if (!body?.unlessBegun) await run.cancel();
      else if (!(await run.cancelUnlessBegun())) throw new ConflictError(`cannot cancel run ${run.name}: it has begun`);
    },
  );
  steer('proceed', 'Start the later waves without waiting for the objects that block the run', NoBody, (run) =>
    run.proceed(),
  );
  steer('force', 'Remove a finalizer from the objects that block the run', Force, (run, body) =>
    run.force(body.finalizer),
  );
}
