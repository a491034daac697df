import type { Integration } from '../../model/integration.ts';

const finalizer = 'karpenter.sh/termination';
const NODE_CLAIM = 'NodeClaim.karpenter.sh';
const NODE_CLASS = 'EC2NodeClass.karpenter.k8s.aws';
const NODE_CLASSES = [NODE_CLASS, 'AKSNodeClass.karpenter.azure.com', 'NodeClass.eks.amazonaws.com'];
const CONTROLLER = { kind: 'Deployment.apps', when: [{ label: 'app.kubernetes.io/name', equals: 'karpenter' }] };
/** The pools and the class that come with EKS Auto Mode. They go with the cluster. */
const builtIntoEks = { label: 'app.kubernetes.io/managed-by', equals: 'eks' };

export const karpenter: Integration = {
  name: 'karpenter',
  description: 'Karpenter NodePools, NodeClaims and their Nodes',
  sources: [
    ...['node/termination', 'nodeclaim/lifecycle'].map((folder) => ({
      repository: 'kubernetes-sigs/karpenter',
      file: `pkg/controllers/${folder}/controller.go`,
      version: '226646810',
    })),
    { repository: 'aws/karpenter-provider-aws', file: 'pkg/controllers/nodeclass/controller.go', version: '1d927085d' },
  ],
  kinds: ['*.karpenter.sh', NODE_CLASS],
  // A NodeClaim owns its Node, but Karpenter deletes either one when the other goes.
  takesAlong: [
    {
      leader: { kind: 'Node', finalizer },
      follower: { kind: NODE_CLAIM },
      followerRef: { field: 'status.nodeName' },
      deletedBy: 'controller',
    },
  ],
  takesDependents: [{ owner: { kind: NODE_CLAIM, finalizer }, dependent: { kind: 'Node' }, despiteOrphan: true }],
  order: [{ delete: { kind: '*.karpenter.sh' }, before: { kind: NODE_CLASS }, unlessCascaded: true }],
  warnings: [
    {
      objects: { kind: NODE_CLAIM, finalizer },
      says: 'Karpenter drains the Node and terminates its instance, with its local disks.',
    },
  ],
  finalizers: [
    {
      name: finalizer,
      controller: 'Karpenter',
      waitsFor: 'the Node is drained, its volumes are detached, and its instance is terminated',
      advice:
        'Look on the Node for Pods that a PodDisruptionBudget or the annotation karpenter.sh/do-not-disrupt protects.',
      risk: 'The instance may keep running.',
    },
    {
      name: 'karpenter.k8s.aws/termination',
      controller: 'Karpenter',
      waitsFor: 'no NodeClaim uses this class, and its instance profiles and launch templates are deleted',
      advice: 'Delete the NodePools and NodeClaims whose nodeClassRef is {name}.',
      risk: 'Its instance profiles and launch templates stay in AWS.',
    },
  ],
  operator: {
    workloads: [CONTROLLER],
  },
  teardown: {
    spares: [CONTROLLER, { kind: CONTROLLER.kind, name: 'karpenter' }],
    deletes: [
      { objects: { kind: ['NodePool.karpenter.sh', NODE_CLAIM], unless: [builtIntoEks] }, stage: 'nodes' },
      { objects: { kind: NODE_CLASSES, unless: [builtIntoEks] }, stage: 'afterNodes' },
    ],
    leaves: [{ kind: ['*.karpenter.sh', ...NODE_CLASSES] }],
  },
};
