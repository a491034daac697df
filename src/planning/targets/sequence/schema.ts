import * as z from 'zod';
import { Duration } from '../../../model/duration.ts';
import { LIMITS } from '../../../model/limits.ts';
import { RequestOptions } from '../../../model/request.ts';
import type { Target } from '../../../model/targets.ts';

/** A sequence has one approval, so these are given only at its top. */
const OF_THE_WHOLE = ['autoApprove', 'expectPlan', 'hold', 'reason', 'key', 'undoFor'] as const;

type StepOptions = Partial<Omit<z.output<typeof RequestOptions>, (typeof OF_THE_WHOLE)[number]>>;

export type RequestStep = StepOptions & { target?: Target; context?: string };
export type Step = RequestStep & { parallel?: RequestStep[]; wait?: string };

export interface SequenceTarget extends Target {
  type: 'sequence';
  steps: Step[];
}

type OptionShape = Omit<typeof RequestOptions.shape, (typeof OF_THE_WHOLE)[number]>;
type Optional<Field> = Field extends z.ZodDefault<infer Inner> ? z.ZodOptional<Inner> : Field;

/** A step's options have no defaults of their own, because what a step leaves out is taken from the top. */
function stepOptions(): { [Name in keyof OptionShape]: Optional<OptionShape[Name]> } {
  const fields = Object.entries(RequestOptions.shape)
    .filter(([name]) => !(OF_THE_WHOLE as readonly string[]).includes(name))
    .map(([name, field]) => [name, field instanceof z.ZodDefault ? field.unwrap().optional() : field]);
  return Object.fromEntries(fields);
}

function problemOf({ parallel, wait, ...request }: Step): string | undefined {
  const given = Object.values(request).filter((value) => value !== undefined);
  if (!parallel && wait === undefined)
    return request.target || request.cleanups?.length ? undefined : 'needs a target, cleanups, parallel or wait';
  const alone = given.length === 0 && !(parallel && wait !== undefined);
  return alone ? undefined : `${parallel ? 'parallel' : 'wait'} must be the only field of its step`;
}

function checkStep(step: unknown, context: z.RefinementCtx): void {
  const message = problemOf(step as Step);
  if (message) context.addIssue({ code: 'custom', message });
}

const TOO_MANY = `has more than the limit of ${LIMITS.steps} steps: split it`;

export function sequenceSchema<Single extends z.ZodType>(singleTarget: Single) {
  const request = {
    target: singleTarget.optional().describe('Without one, the step only runs its cleanups'),
    context: z.string().min(1).max(253).optional().describe('A kubeconfig context. Only for the embedded engine'),
    ...stepOptions(),
  };
  const member = z.strictObject(request).superRefine(checkStep);
  const step = z
    .strictObject({
      ...request,
      parallel: z.array(member).min(1).optional().describe('Steps that run side by side'),
      wait: Duration.optional().describe('How long to wait before the next step'),
    })
    .superRefine(checkStep);
  return z.strictObject({
    type: z.literal('sequence'),
    steps: z
      .array(step)
      .max(LIMITS.steps, { error: TOO_MANY, abort: true })
      .refine((steps) => (steps as Step[]).flatMap((each) => each.parallel ?? each).length <= LIMITS.steps, TOO_MANY)
      .refine((steps) => steps.some((each) => (each as Step).wait === undefined), 'needs a step that is not a wait')
      .describe('They run in this order'),
  });
}
