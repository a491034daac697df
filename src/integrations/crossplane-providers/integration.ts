import type { Integration } from '../../model/integration.ts';

const managed = { finalizer: 'finalizer.managedresource.crossplane.io' };
const providerConfig = { finalizer: 'in-use.crossplane.io' };
const packages = ['Provider', 'DeploymentRuntimeConfig', 'ControllerConfig'].map((kind) => `${kind}.pkg.crossplane.io`);

const AWS_GROUPS = ['aws.upbound.io', 'aws.m.upbound.io', 'aws.crossplane.io'];

const policies = { field: 'spec.managementPolicies', default: '*' };
const externalResource = { where: 'outside', loses: 'the external resource, with any data in it' } as const;

/** Separate from Crossplane itself, because each provider runs its own workload. */
export const crossplaneProviders: Integration = {
  name: 'crossplane-providers',
  description: 'The managed resources and ProviderConfigs of every Crossplane provider',
  sources: ['managed/policies.go', 'managed/reconciler.go', 'providerconfig/reconciler.go'].map((file) => ({
    repository: 'crossplane/crossplane-runtime',
    file: `pkg/reconciler/${file}`,
    version: '4e7ed235',
  })),
  data: [
    {
      objects: {
        ...managed,
        when: [{ ...policies, contains: ['*', 'Delete'] }],
        unless: [{ field: 'spec.deletionPolicy', equals: 'Orphan' }],
      },
      ...externalResource,
    },
    // Management policies that name Delete override deletionPolicy: Orphan.
    { objects: { ...managed, when: [{ ...policies, contains: 'Delete' }] }, ...externalResource },
  ],
  order: [
    { delete: managed, before: providerConfig, unlessCascaded: true },
    { delete: managed, before: { kind: packages }, unlessCascaded: true },
    { delete: providerConfig, before: { kind: packages }, unlessCascaded: true },
  ],
  finalizers: [
    {
      name: managed.finalizer,
      controller: 'its Crossplane provider',
      waitsFor: 'the external resource is gone, or its policy says to leave it',
      advice:
        'Read the Synced condition of {name}. The provider needs its ProviderConfig and the credentials that it names.',
      risk: 'The external resource stays, and nothing manages it any more.',
    },
    {
      name: providerConfig.finalizer,
      controller: 'its Crossplane provider',
      waitsFor: 'no managed resource uses this ProviderConfig',
      advice:
        'Delete the managed resources that use it. Its ProviderConfigUsages name them, and have the label crossplane.io/provider-config={name}.',
      risk: 'The managed resources that use it can no longer be updated or deleted.',
    },
  ],
  teardown: {
    leaves: [providerConfig],
    // The drivers may need these roles, keys and file systems in order to delete volumes.
    deletes: [
      {
        objects: {
          ...managed,
          kind: ['iam', 'eks', 'kms', 'efs'].flatMap((service) => AWS_GROUPS.map((group) => `*.${service}.${group}`)),
        },
        stage: 'afterVolumes',
      },
    ],
  },
};
