import type { EC2, ServiceOutputTypes } from '@aws-sdk/client-ec2';
import { codeOf } from './errors.ts';

/** Makes every call of this client a dry run. EC2 answers one that it would allow with an error, which is dropped. */
export function dryRunning(ec2: EC2): EC2 {
  ec2.middlewareStack.add(
    (next) => (args) =>
      next({ ...args, input: { ...args.input, DryRun: true } }).catch((error) => {
        if (codeOf(error) !== 'DryRunOperation') throw error;
        return { output: { $metadata: {} } as ServiceOutputTypes, response: undefined };
      }),
    { step: 'initialize' },
  );
  // The SDK leaves out a parameter that an action does not have, which would make the call a real one.
  ec2.middlewareStack.add(
    (next) => (args) => {
      const form = new URLSearchParams((args.request as { body: string }).body);
      if (form.get('DryRun') !== 'true') throw new Error(`ec2:${form.get('Action')} has no dry run`);
      return next(args);
    },
    { step: 'build' },
  );
  return ec2;
}
