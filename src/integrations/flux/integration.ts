import type { Integration } from '../../model/integration.ts';

export const KUSTOMIZATION = 'Kustomization.kustomize.toolkit.fluxcd.io';
export const HELM_RELEASE = 'HelmRelease.helm.toolkit.fluxcd.io';
export const FINALIZER = 'finalizers.fluxcd.io';
export const APPLY_POLICY = 'kustomize.toolkit.fluxcd.io/ssa';

const APPLIERS = ['kustomize-controller', 'helm-controller'];

const MANAGED_BY = 'app.kubernetes.io/managed-by';

/** The Flux Operator marks all of Flux to be ignored (controlplaneio-fluxcd/flux-operator, internal/builder/templates.go). */
const installedByOperator = {
  kind: ['Deployment.apps', 'PersistentVolumeClaim'],
  when: [{ label: MANAGED_BY, equals: 'flux-operator' }],
};

const uninstalledRelease = {
  kind: HELM_RELEASE,
  finalizer: FINALIZER,
  unless: [{ field: 'spec.suspend', equals: true }],
};

// Flux's controllers share one finalizer, so no workloads are listed: their field managers tell them apart.
export const flux: Integration = {
  name: 'flux',
  description: 'Flux Kustomizations and HelmReleases, which prune and restore what they applied',
  sources: [
    {
      repository: 'fluxcd/kustomize-controller',
      file: 'internal/controller/kustomization_controller.go',
      version: '186fb3b',
    },
    ...[
      'controller/helmrelease_controller.go',
      'inventory/inventory.go',
      'reconcile/helmchart_template.go',
      'reconcile/state.go',
    ].map((file) => ({ repository: 'fluxcd/helm-controller', file: `internal/${file}`, version: '0f61a86' })),
  ],
  kinds: [KUSTOMIZATION, HELM_RELEASE],
  managers: [KUSTOMIZATION, HELM_RELEASE],
  // These say that Flux is to leave the object alone altogether, so they are not prune-only.
  keepMarkers: [
    { key: 'kustomize.toolkit.fluxcd.io/prune', equals: 'disabled', ignoreCase: true },
    { key: 'kustomize.toolkit.fluxcd.io/reconcile', equals: 'disabled', ignoreCase: true },
    { key: APPLY_POLICY, equals: 'ignore', ignoreCase: true },
  ],
  takesAlong: [
    {
      leader: uninstalledRelease,
      follower: { kind: 'HelmChart.source.toolkit.fluxcd.io' },
      leaderRef: { field: 'status.helmChart' },
      deletedBy: 'controller',
      relation: 'chart of',
    },
  ],
  warnings: [
    {
      objects: uninstalledRelease,
      says: "Flux runs Helm's uninstall. This plan shows neither the chart's delete hooks nor the release's records.",
    },
  ],
  finalizers: [
    {
      name: FINALIZER,
      controller: 'Flux',
      waitsFor: 'it has pruned a Kustomization, uninstalled a HelmRelease, or removed the artifact of a source',
      advice:
        'Read the Ready condition and the events of {name}. If it is suspended, Flux removes the finalizer and leaves what it applied.',
      risk: 'What it applied stays, and nothing manages it any more.',
    },
  ],
  holdsNoData: ['Bucket.source.toolkit.fluxcd.io'],
  reads: [
    {
      kind: [KUSTOMIZATION, HELM_RELEASE],
      fields: ['spec.suspend', 'spec.kubeConfig', 'status.inventory'],
      finalizers: ['*'],
    },
    { kind: [KUSTOMIZATION], fields: ['spec.prune', 'spec.deletionPolicy'] },
    {
      kind: [HELM_RELEASE],
      fields: [
        'spec.driftDetection',
        'spec.releaseName',
        'spec.storageNamespace',
        'spec.targetNamespace',
        'status.history',
        'status.storageNamespace',
      ],
    },
  ],
  fieldManagers: { deploy: ['kustomize*'] },
  recorded: {
    keys: ['kustomize', 'helm'].flatMap((controller) =>
      ['name', 'namespace', 'prune', 'reconcile', 'ssa'].map((key) => `${controller}.toolkit.fluxcd.io/${key}`),
    ),
    keysOf: [{ objects: installedByOperator, keys: [MANAGED_BY] }],
    nestedKeys: ['entries', 'id', 'mode'],
  },
  teardown: {
    stops: [
      { kind: 'Deployment.apps', name: [...APPLIERS, 'flux-operator'] },
      { kind: 'Deployment.apps', when: [{ label: 'app.kubernetes.io/part-of', equals: 'flux' }] },
    ],
    markedByInstaller: [installedByOperator],
    accounts: [{ kind: 'ServiceAccount', name: APPLIERS }],
    leaves: [{ kind: ['*.*.toolkit.fluxcd.io', '*.fluxcd.controlplane.io'] }],
  },
};
