import type { Integration } from '../../model/integration.ts';

const own = (kind: string): string => `${kind}.external-secrets.io`;

const pushSecret = { kind: own('PushSecret') };
const externalSecret = { kind: own('ExternalSecret') };
const controller = 'the external-secrets operator';
const CHECK_LOG = 'Check the log of the external-secrets Deployment.';

export const externalSecrets: Integration = {
  name: 'external-secrets',
  description: 'The External Secrets Operator',
  sources: [
    ...['externalsecret', 'clusterexternalsecret', 'pushsecret'].map((name) => `${name}/${name}_controller.go`),
    'secretstore/common.go',
  ].map((file) => ({
    repository: 'external-secrets/external-secrets',
    file: `pkg/controllers/${file}`,
    version: 'cc5bfbc22',
  })),
  kinds: [own('*'), own('*.generators')],
  data: [
    {
      objects: {
        ...pushSecret,
        finalizer: 'pushsecret.externalsecrets.io/finalizer',
        when: [{ field: 'spec.deletionPolicy', equals: 'Delete' }],
      },
      where: 'outside',
      loses: 'the secrets that were pushed to the provider',
    },
  ],
  // The operator deletes these itself, and may do so before the garbage collector has orphaned them.
  takesDependents: [
    {
      owner: { ...externalSecret, when: [{ field: 'spec.target.deletionPolicy', equals: 'Delete' }] },
      dependent: { kind: 'Secret' },
      despiteOrphan: true,
    },
    { owner: { kind: own('ClusterExternalSecret') }, dependent: externalSecret, despiteOrphan: true },
  ],
  // A PushSecret reaches the provider through its store, whose credentials may come from an ExternalSecret.
  order: [
    {
      delete: pushSecret,
      before: { kind: ['SecretStore', 'ClusterSecretStore', 'ExternalSecret'].map(own) },
      unlessCascaded: true,
    },
  ],
  finalizers: [
    {
      name: 'pushsecret.externalsecrets.io/finalizer',
      controller,
      waitsFor: 'it has deleted the pushed secrets from the provider',
      advice: 'Read the Ready condition of {name}. Its store and the credentials of that store must still exist.',
      risk: 'The pushed secrets stay at the provider.',
    },
    {
      name: 'secretstore.externalsecrets.io/finalizer',
      controller,
      waitsFor: 'no PushSecret with deletionPolicy: Delete uses this store',
      advice: 'Delete the PushSecrets that use {name}, or set their deletionPolicy to None.',
      risk: 'Those PushSecrets can no longer delete what they pushed.',
    },
    {
      name: 'externalsecrets.external-secrets.io/ces-*',
      controller,
      waitsFor: 'the ClusterExternalSecret in its name has seen that this Namespace is terminating',
      advice: CHECK_LOG,
      risk: 'None is known: the ExternalSecret is deleted with the Namespace.',
    },
    {
      name: 'externalsecrets.external-secrets.io/*',
      controller,
      waitsFor: 'it has deleted what it made for this object, where the deletion policy asks for that',
      advice: CHECK_LOG,
    },
  ],
  operator: {
    workloads: [{ kind: 'Deployment.apps', when: [{ label: 'app.kubernetes.io/name', equals: 'external-secrets' }] }],
  },
  teardown: {
    // The controllers that clean up may get their credentials from these.
    leaves: [{ kind: ['ExternalSecret', 'ClusterExternalSecret', 'SecretStore', 'ClusterSecretStore'].map(own) }],
  },
};
