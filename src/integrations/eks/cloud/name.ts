import * as z from 'zod';

/** EKS's own rule. It also keeps out `*` and `?`, which EC2 filters read as wildcards. */
export const ClusterName = z
  .string()
  .regex(/^[0-9A-Za-z][\w-]{0,99}$/, 'must be the name of an EKS cluster: up to 100 letters, digits, - and _');
