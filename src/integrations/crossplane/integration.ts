import type { Integration } from '../../model/integration.ts';

export const USAGES: string[] = [
  'Usage.apiextensions.crossplane.io',
  'Usage.protection.crossplane.io',
  'ClusterUsage.protection.crossplane.io',
];
export const IN_USE = 'crossplane.io/in-use';
export const PAUSED = 'crossplane.io/paused';

// Users and providers define these kinds, so only a finalizer tells what an object is.
const claim = { finalizer: 'finalizer.apiextensions.crossplane.io' };
export const composite = { finalizer: 'composite.apiextensions.crossplane.io' };
const managed = { finalizer: 'finalizer.managedresource.crossplane.io' };

const definitions = ['CompositeResourceDefinition', 'Composition'].map((kind) => `${kind}.apiextensions.crossplane.io`);
const packages = ['Provider', 'Configuration', 'Function', 'DeploymentRuntimeConfig', 'ControllerConfig'].map(
  (kind) => `${kind}.pkg.crossplane.io`,
);
const isPaused = { annotation: PAUSED, equals: 'true' };
const CORE = 'Crossplane';
const CHECK_LOG = 'Check the events of {name}, and the log of the crossplane Deployment.';

export const crossplane: Integration = {
  name: 'crossplane',
  description: 'Crossplane claims, composite resources, Usages and packages',
  sources: [
    'internal/controller/apiextensions/claim/reconciler.go',
    'internal/controller/apiextensions/composite/reconciler.go',
    'internal/controller/apiextensions/definition/reconciler.go',
    'internal/controller/protection/usage/reconciler.go',
    'internal/initializer',
  ].map((file) => ({ repository: 'crossplane/crossplane', file, version: '2d040d2da' })),
  kinds: ['apiextensions', 'ops', 'pkg', 'protection'].map((group) => `*.${group}.crossplane.io`),
  // By default a claim does not wait for its composite, nor a composite for what it composed, so the run has to.
  takesAlong: [
    {
      leader: claim,
      follower: { kind: '*' },
      leaderRef: { field: 'spec.resourceRef' },
      deletedBy: 'controller',
      relation: 'composite of',
    },
  ],
  // A composite writes its ownerReference back onto what it composed.
  takesDependents: [{ owner: composite, dependent: { kind: '*', when: [{ label: 'crossplane.io/composite' }] } }],
  order: [claim, composite].map((objects) => ({
    delete: objects,
    before: { kind: [...definitions, ...packages] },
    unlessCascaded: true,
  })),
  warnings: [claim, composite, managed].map((objects) => ({
    objects: { ...objects, when: [isPaused] },
    says: `Crossplane finishes no deletion until the annotation ${PAUSED} is removed.`,
  })),
  finalizers: [
    {
      name: claim.finalizer,
      controller: CORE,
      waitsFor: 'it has deleted the composite resource, and under compositeDeletePolicy: Foreground seen it gone',
      advice: 'Run `winddown why` on the composite resource that spec.resourceRef names.',
      risk: 'The composite resource and the cloud resources behind it may stay.',
    },
    { name: composite.finalizer, controller: CORE, waitsFor: 'it has seen the deletion', advice: CHECK_LOG },
    {
      name: 'usage.apiextensions.crossplane.io',
      controller: CORE,
      waitsFor: 'it has unmarked the used resource and, for a composed Usage, the resource in spec.by is gone',
      advice: 'Run `winddown why` on the resource that spec.by names.',
      risk: 'The used resource can then be deleted while it is still needed.',
    },
    ...['defined', 'offered'].map((prefix) => ({
      name: `${prefix}.apiextensions.crossplane.io`,
      controller: CORE,
      waitsFor: 'it has deleted every composite resource and claim of this definition, and their CRDs',
      advice: 'Run `winddown why` on the composite resources and claims that remain.',
    })),
    { name: '*.pkg.crossplane.io', controller: CORE, waitsFor: 'it has updated the package lock', advice: CHECK_LOG },
  ],
  operator: {
    workloads: [{ kind: 'Deployment.apps', name: 'crossplane' }],
    creates: [
      { kind: 'Lock.pkg.crossplane.io', name: 'lock' },
      { kind: 'DeploymentRuntimeConfig.pkg.crossplane.io', name: 'default' },
      { kind: 'ManagedResourceActivationPolicy.apiextensions.crossplane.io', name: 'default' },
    ],
  },
  reads: [
    { kind: USAGES, fields: ['spec.of'] },
    { ...composite, fields: ['spec.claimRef'] },
  ],
  recorded: {
    keys: ['in-use', 'claim-name', 'claim-namespace', 'paused'].map((key) => `crossplane.io/${key}`),
    nestedKeys: ['resourceRef'],
  },
  teardown: {
    // Definitions and packages run the controllers, and deleting them would take all instances along at once.
    leaves: [
      {
        kind: ['*.apiextensions.crossplane.io', '*.pkg.crossplane.io', '*.ops.crossplane.io'],
        unless: [{ finalizer: 'usage.apiextensions.crossplane.io' }],
      },
    ],
  },
};
