import * as z from 'zod';
import type { Cause, ForeignCause } from './cause.ts';

/** Why something is refused or stuck. `because` leads down to the deepest blocker. */
export const Blocker = z.object({
  /** A stable, kebab-case name such as `finalizer` or `permission`. */
  cause: z.string<Cause | ForeignCause>(),
  message: z.string(),
  /** What to do. A command in it is safe to paste. One that needs the cluster is built by `fixWithCommand`. */
  fix: z.string(),
  /** What the fix may lose or leak. */
  risk: z.string().optional(),
  /** With `bad-input`: the request's field that is at fault, if known. */
  field: z.string().optional(),
  /** With `unread`: the API groups that could not be read. */
  apiGroups: z.array(z.string()).optional(),
  /** The UID of the object whose DELETE was refused, if that is what blocks. */
  uid: z.string().optional(),
  get because(): z.ZodOptional<z.ZodArray<typeof Blocker>> {
    return z.array(Blocker).optional();
  },
});
export type Blocker = z.infer<typeof Blocker>;

/** The distinct causes of some blockers and of all below them, each before those that explain it. */
export const causesIn = (blockers: Blocker[]): string[] => [
  ...new Set(blockers.flatMap(({ cause, because = [] }) => [cause, ...causesIn(because)])),
];

/** A blocker as it is written, with a cause of the given type. */
export type BlockerWith<Name extends string> = Omit<Blocker, 'cause' | 'because'> & {
  cause: Name;
  because?: BlockerWith<Name>[];
};
