import type { Integration } from '../../model/integration.ts';

export const APPLICATION = 'Application.argoproj.io';
const APPLICATION_SET = 'ApplicationSet.argoproj.io';
const PROJECT = 'AppProject.argoproj.io';
export const RESOURCES_FINALIZER = 'resources-finalizer.argocd.argoproj.io';
const HOOK_FINALIZERS = '*-delete-finalizer.argocd.argoproj.io*';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

const partOfArgoCd = { label: 'app.kubernetes.io/part-of', equals: 'argocd' };

export const argocd: Integration = {
  name: 'argocd',
  description: 'Argo CD Applications, which prune and restore what they applied',
  sources: [
    'controller/appcontroller.go',
    'controller/sort_delete.go',
    'applicationset/controllers/applicationset_controller.go',
    'applicationset/utils/utils.go',
    'server/server.go',
  ].map((file) => ({ repository: 'argoproj/argo-cd', file, version: '37ee0097cf' })),
  kinds: [APPLICATION, APPLICATION_SET, PROJECT],
  managers: [APPLICATION, APPLICATION_SET],
  keepMarkers: [
    { key: SYNC_OPTIONS, contains: ['Delete=false', 'Delete=confirm'] },
    { key: SYNC_OPTIONS, contains: ['Prune=false', 'Prune=confirm'], pruneOnly: true },
  ],
  order: [{ delete: { kind: '*' }, byWave: 'argocd.argoproj.io/sync-wave' }],
  warnings: [
    {
      objects: { kind: APPLICATION, finalizer: HOOK_FINALIZERS },
      says: 'Argo CD runs PreDelete or PostDelete hooks, whose effects this plan does not show.',
    },
    {
      objects: {
        kind: APPLICATION,
        finalizer: `${RESOURCES_FINALIZER}*`,
        when: [{ field: 'status.resources.requiresDeletionConfirmation', equals: true }],
      },
      says: 'Argo CD will wait for someone to confirm the deletion, because of Delete=confirm.',
    },
    {
      objects: {
        kind: APPLICATION_SET,
        finalizer: RESOURCES_FINALIZER,
        when: [{ field: 'spec.syncPolicy.applicationsSync', oneOf: ['create-only', 'create-update'] }],
      },
      says: 'if Argo CD honours its applicationsSync policy, it releases the Applications, and they stay.',
    },
  ],
  finalizers: [
    {
      name: `${RESOURCES_FINALIZER}*`,
      controller: 'Argo CD',
      waitsFor: 'all that an Application applied is gone, or no Application uses an AppProject',
      advice:
        'For an Application, read its DeletionError condition, check that its AppProject exists, and run `winddown why` on what remains in status.resources. For an AppProject, delete or move its Applications.',
      risk: 'What an Application applied stays. Applications that lose their AppProject can no longer be synced or pruned.',
    },
    {
      name: HOOK_FINALIZERS,
      controller: 'Argo CD',
      waitsFor: 'the delete hooks of the Application have succeeded',
      advice: 'Check the hook Jobs of {name}, and that Argo CD can still read its repository.',
      risk: 'The hooks do not run, or what they created stays.',
    },
  ],
  operator: {
    workloads: [
      {
        kind: ['StatefulSet.apps', 'Deployment.apps'],
        when: [{ label: 'app.kubernetes.io/name', equals: 'argocd-application-controller' }],
      },
    ],
    creates: [
      { kind: PROJECT, name: 'default' },
      { kind: 'Secret', name: ['argocd-initial-admin-secret', 'argocd-redis'] },
    ],
  },
  reads: [
    {
      kind: [APPLICATION],
      fields: ['spec.destination', 'spec.syncPolicy.automated', 'status.resources'],
      finalizers: ['*'],
    },
  ],
  fieldManagers: { deploy: ['argocd*'], deployByUpdate: ['argocd*'] },
  recorded: {
    keys: ['tracking-id', 'instance', 'sync-options'].map((key) => `argocd.argoproj.io/${key}`),
    nestedKeys: ['server', 'enabled', 'selfHeal', 'hook'],
  },
  teardown: {
    stops: [{ kind: ['StatefulSet.apps', 'Deployment.apps'], when: [partOfArgoCd] }],
    accounts: [{ kind: 'ServiceAccount', name: '*application-controller', when: [partOfArgoCd] }],
    leaves: [{ kind: PROJECT }],
  },
};
