import type { Integration } from '../../model/integration.ts';

/** Each kind has its own, such as `finalizers.s3.services.k8s.aws/Bucket`. */
const FINALIZER = '*.services.k8s.aws/*';
const POLICY = 'services.k8s.aws/deletion-policy';

// Each service has its own controller, whose RBAC names its kinds, so no workloads are listed here.
export const ack: Integration = {
  name: 'ack',
  description: 'AWS Controllers for Kubernetes',
  sources: [
    { repository: 'aws-controllers-k8s/runtime', file: 'pkg/runtime/reconciler.go', version: '95428e7' },
    { repository: 'aws-controllers-k8s/s3-controller', file: 'pkg/resource/bucket/descriptor.go', version: '1051f76' },
  ],
  kinds: ['*.*.services.k8s.aws'],
  data: [
    {
      objects: { finalizer: FINALIZER, when: [{ annotation: POLICY, equals: 'delete' }] },
      where: 'outside',
      loses: 'the AWS resource, with any data in it',
    },
    {
      objects: { finalizer: FINALIZER, when: [{ annotation: POLICY, absent: true }] },
      where: 'outside',
      loses: 'the AWS resource (unless the deletion policy of its Namespace or its controller retains it)',
    },
  ],
  finalizers: [
    {
      name: FINALIZER,
      controller: 'the ACK controller of its service',
      waitsFor: 'the AWS resource is gone, or its deletion policy retains it',
      advice: `Read the conditions of {name} for the error from AWS. To leave the AWS resource in place, annotate it with ${POLICY}=retain.`,
      risk: 'The AWS resource stays, and nothing manages it any more.',
    },
  ],
  teardown: {
    // The drivers may need these roles, keys and file systems in order to delete volumes.
    deletes: [
      {
        objects: {
          finalizer: FINALIZER,
          kind: ['iam', 'eks', 'kms', 'efs'].map((service) => `*.${service}.services.k8s.aws`),
        },
        stage: 'afterVolumes',
      },
    ],
  },
};
