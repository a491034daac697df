import type { Integration } from '../../model/integration.ts';

export const PROTECTION = 'deletion_protection.enabled';
/** What Go's `ParseBool` takes for true, in lower case. */
export const TRUE_VALUES = ['true', 't', '1'];
export const CONFIGURATION = 'LoadBalancerConfiguration.gateway.k8s.aws';
export const GATEWAY_FINALIZERS = ['gateway.k8s.aws/alb', 'gateway.k8s.aws/nlb'];

const INGRESS_FINALIZER = '*ingress.k8s.aws/*';
const SERVICE_FINALIZER = 'service.k8s.aws/resources';
const controller = 'the AWS Load Balancer Controller';
const advice = 'Read the events of {name} for the error from AWS, and check that the controller runs and has its role.';

const PROTECTED = [
  {
    kind: 'Ingress.networking.k8s.io',
    finalizer: INGRESS_FINALIZER,
    annotation: 'alb.ingress.kubernetes.io/load-balancer-attributes',
  },
  {
    kind: 'Service',
    finalizer: SERVICE_FINALIZER,
    annotation: 'service.beta.kubernetes.io/aws-load-balancer-attributes',
  },
];

export const awsLoadBalancerController: Integration = {
  name: 'aws-load-balancer-controller',
  description: 'The AWS Load Balancer Controller, and its deletion protection',
  sources: [
    'pkg/shared_constants/finalizers.go',
    'pkg/ingress/model_builder.go',
    'pkg/service/model_builder.go',
    'pkg/gateway/model/base_model_builder.go',
  ].map((file) => ({ repository: 'kubernetes-sigs/aws-load-balancer-controller', file, version: '225f44568' })),
  kinds: ['*.elbv2.k8s.aws', '*.gateway.k8s.aws', '*.aga.k8s.aws'],
  protects: PROTECTED.map(({ kind, finalizer, annotation }) => ({
    objects: {
      kind,
      finalizer,
      when: [{ annotation, contains: TRUE_VALUES.map((value) => `${PROTECTION}=${value}`), ignoreCase: true }],
    },
    because: `turns on deletion protection, so ${controller} would never let it go`,
    fix: `Set ${PROTECTION}=false in its annotation ${annotation}, or leave it with --keep.`,
  })),
  finalizers: [
    ...[INGRESS_FINALIZER, SERVICE_FINALIZER, ...GATEWAY_FINALIZERS].map((name) => ({
      name,
      controller,
      waitsFor: 'the load balancer, its target groups and its security groups are gone or no longer serve it',
      advice,
      risk: 'The load balancer stays in AWS, is billed, and keeps its VPC from being deleted.',
    })),
    {
      name: 'elbv2.k8s.aws/resources',
      controller,
      waitsFor: 'its targets are deregistered, and its security group rules are revoked',
      advice,
      risk: "Its rules stay in the nodes' security groups.",
    },
    {
      name: 'aga.k8s.aws/resources',
      controller,
      waitsFor: 'the accelerator is disabled and deleted',
      advice,
      risk: 'The accelerator stays in AWS, and is billed.',
    },
  ],
  operator: {
    workloads: [
      { kind: 'Deployment.apps', when: [{ label: 'app.kubernetes.io/name', equals: 'aws-load-balancer-controller' }] },
    ],
  },
  teardown: { spares: [{ kind: 'Deployment.apps', name: '*aws-load-balancer-controller' }] },
  reads: [{ kind: [CONFIGURATION], fields: ['spec.loadBalancerAttributes.key', 'spec.loadBalancerAttributes.value'] }],
};
