import * as z from 'zod';

/** A setting that is either text or `{ from: VARIABLE }`, which keeps a secret out of the file. */
export function textOrVariable(env: Record<string, string | undefined>) {
  const Variable = z.strictObject({
    from: z
      .string()
      .min(1)
      .refine((name) => env[name] !== undefined, { error: ({ input }) => `${input} is not set` }),
  });
  // A transform inside the union would hide the message above behind the union's own.
  return z
    .union([z.string(), Variable], 'must be a string, or { from: VARIABLE }')
    .transform((value) => (typeof value === 'string' ? value : (env[value.from] as string)));
}
