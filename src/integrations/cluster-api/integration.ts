import type { Integration } from '../../model/integration.ts';

const core = (kind: string): string => `${kind}.cluster.x-k8s.io`;

export const CLUSTER: string = core('Cluster');
export const PAUSED = 'cluster.x-k8s.io/paused';
/** Cluster API's own kinds, and those of its infrastructure, bootstrap and control plane providers. */
export const ALL_KINDS: string[] = [core('*'), core('*.*')];

const providerKinds = { kind: core('*.*') };
const cluster = { kind: CLUSTER, finalizer: 'cluster.cluster.x-k8s.io' };
const machine = { kind: core('Machine'), finalizer: 'machine.cluster.x-k8s.io' };
const pool = { kind: core('MachinePool'), finalizer: 'machinepool.cluster.x-k8s.io' };

const CONTROLLER = 'Cluster API';
const ADVICE = 'Read the Deleting condition of {name}, which names what it waits for, and run `winddown why` on that.';
const LEAK = 'Machines and other infrastructure may keep running, with nothing left to delete them.';

export const clusterApi: Integration = {
  name: 'cluster-api',
  description: 'Cluster API Clusters and Machines, with the objects of their providers',
  sources: [
    ...['cluster', 'machine', 'machinedeployment', 'machinepool', 'machineset'].map(
      (name) => `internal/controllers/${name}/${name}_controller.go`,
    ),
    'controlplane/kubeadm/internal/controllers/controller.go',
    'util/paused/paused.go',
  ].map((file) => ({ repository: 'openshift/cluster-api', file, version: '303d9786a5 (upstream v1.13.4)' })),
  kinds: [core('*'), core('*.addons')],
  data: [{ objects: cluster, where: 'outside', loses: 'a Kubernetes cluster, with its machines and what they store' }],
  // The controllers delete these by reference, whether or not they still own them.
  takesAlong: [
    { leader: cluster, leaderRef: { field: 'spec.controlPlaneRef' } },
    { leader: cluster, leaderRef: { field: 'spec.infrastructureRef' } },
    { leader: machine, leaderRef: { field: 'spec.infrastructureRef' } },
    { leader: machine, leaderRef: { field: 'spec.bootstrap.configRef' } },
    { leader: pool, leaderRef: { field: 'spec.template.spec.infrastructureRef' } },
    { leader: pool, leaderRef: { field: 'spec.template.spec.bootstrap.configRef' } },
  ].map((rule) => ({ ...rule, follower: providerKinds, deletedBy: 'controller' })),
  // A detached Machine is adopted again. One that is not would make its Cluster wait for ever.
  takesDependents: [
    {
      owner: { kind: ALL_KINDS },
      dependent: { kind: ['Machine', 'MachineDeployment', 'MachinePool', 'MachineSet'].map(core) },
      despiteOrphan: true,
    },
  ],
  // A provider needs its identity to delete infrastructure, and a ClusterClass may not be deleted while it is in use.
  order: [{ delete: { kind: CLUSTER }, before: { kind: [core('*.*'), core('ClusterClass')] }, unlessCascaded: true }],
  warnings: [
    {
      objects: { kind: CLUSTER, when: [{ field: 'spec.paused', equals: true }] },
      says: 'Cluster API finishes no deletion while spec.paused is true.',
    },
    {
      objects: { kind: ALL_KINDS, when: [{ annotation: PAUSED }] },
      says: `Cluster API finishes no deletion until the annotation ${PAUSED} is removed.`,
    },
  ],
  finalizers: [
    {
      name: cluster.finalizer,
      waitsFor: 'the workers, the control plane and the infrastructure are gone, in that order',
    },
    {
      name: machine.finalizer,
      waitsFor: 'its deletion hooks are released, its Node is drained, and its infrastructure is gone',
    },
    { name: pool.finalizer, waitsFor: 'its infrastructure and its bootstrap configuration are gone' },
    { name: 'cluster.x-k8s.io/machinedeployment', waitsFor: 'its MachineSets are gone' },
    { name: 'cluster.x-k8s.io/machineset', waitsFor: 'its Machines are gone' },
  ].map((finalizer) => ({ ...finalizer, controller: CONTROLLER, advice: ADVICE, risk: LEAK })),
  operator: {
    workloads: [{ kind: 'Deployment.apps', when: [{ label: 'cluster.x-k8s.io/provider', equals: 'cluster-api' }] }],
  },
  recorded: { keys: ['cluster.x-k8s.io/cluster-name'] },
  teardown: {
    // All else goes with a Cluster, or is an identity or a template that one may need.
    leaves: [{ kind: ALL_KINDS, unless: [{ finalizer: cluster.finalizer }] }],
  },
};
