import * as z from 'zod';
import { Blocker } from '../model/blocker.ts';
import { CallerCluster } from '../model/caller-cluster.ts';
import { PHASES } from '../model/phase.ts';
import { Plan, PlannedObject } from '../model/plan.ts';
import { Problem } from '../model/problem.ts';
import { ListedRun, Progress, RunSummary, Status } from '../model/receipt.ts';
import { IdempotencyKey } from '../model/request.ts';
import { UndoTarget } from '../model/undo.ts';
import { Request } from '../targets/request.ts';

export const RunParams = z.object({ run: z.string() });

export const StartHeaders = z.looseObject({
  'idempotency-key': IdempotencyKey.optional().describe("The same as the request's `key`. Each token has its own keys"),
  prefer: z.string().optional().describe('With `respond-async`, the answer does not wait for the run to plan'),
});

const listOf = <Item extends z.ZodType>(item: Item, meaning: string) =>
  z
    .preprocess((given) => String(given).split(','), z.array(item))
    .optional()
    .describe(`${meaning}. Repeated, or separated by commas`);

export const ListQuery = z.strictObject({
  phase: listOf(z.enum(PHASES), 'Only runs in these phases'),
  cause: listOf(z.string(), 'Only runs with a blocker of one of these causes'),
  requester: listOf(z.string(), 'Only runs that these users or tokens requested'),
  profile: listOf(z.string(), 'Only runs that use no other cluster profiles than these'),
  cloudProfile: listOf(z.string(), 'Only runs that use no other cloud profiles than these'),
  since: z.string().optional().describe('Leaves out runs that ended before this ISO 8601 time'),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().max(4096).optional().describe('The `next` of the previous page'),
});

export const RunPage = z.object({ runs: z.array(ListedRun), next: z.string().optional() });

export const StartedRun = RunSummary.extend({
  joined: z.boolean().describe('The same request was already under way, or its key was already used for this run'),
});

export const NoBody = z.strictObject({}).nullish();
export const Approval = z
  .strictObject({
    digest: z.string().min(1).optional().describe('Default: the digest of the plan that is waiting for approval'),
  })
  .nullish();
export const Cancellation = z
  .strictObject({ unlessBegun: z.boolean().optional().describe('Answers 409 if the run may have changed something') })
  .nullish();
export const Undo = z
  .strictObject({
    ...UndoTarget.pick({ only: true, discard: true }).shape,
    ...Request.pick({ autoApprove: true, expectPlan: true, reason: true, gracePeriod: true, giveUpAfter: true }).shape,
  })
  .nullish();
export const Force = z.strictObject({ finalizer: z.string().min(1) });

/** The `response` of a route's schema. Any other answer is a problem. */
export const answers = (successes: Record<number, object>): Record<string, object> => ({
  ...successes,
  default: { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } },
});

// An ID makes a schema a named component in OpenAPI, which a recursive one has to be.
const Json = Request.shape.cleanups.unwrap().element.shape.scope.unwrap();
for (const [id, schema] of Object.entries({ Request, Plan, RunSummary, Status, Blocker, Problem, Json })) {
  z.globalRegistry.add(schema, { ...schema.meta(), id });
}

function parseJson(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    // The schema then says what it had expected.
    return text;
  }
}

export const CallerQuery = z.object({
  callerCluster: z
    .preprocess(parseJson, CallerCluster)
    .optional()
    .describe("As JSON: what the caller's kubeconfig points at. Another cluster is refused"),
});

export const PlanQuery = CallerQuery.extend({
  dryRun: z.literal('server').optional().describe('Also checks permissions and admission, as a run does'),
});

export const ExplainQuery = PlanQuery.extend({ object: z.string().describe('KIND/NAME') });

export const Explained = z.object({
  target: z.string(),
  objects: z.array(PlannedObject.extend({ explanation: z.array(z.string()) }).loose()),
});

export const SnapshotAnswer = z.union([Status, RunSummary.extend({ progress: z.array(Progress) })]);

export const SnapshotQuery = z.strictObject({
  waitMs: z.coerce.number().int().min(0).max(10_000).default(0).describe('How long to wait for the run to end'),
});

export const ExportQuery = z.strictObject({
  steps: z.enum(['true', 'false']).default('true').describe("Whether to add the histories of a sequence's steps"),
});
