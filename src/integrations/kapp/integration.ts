import type { Integration } from '../../model/integration.ts';

export const kapp: Integration = {
  name: 'kapp',
  description: 'Carvel kapp',
  sources: [
    'app/recorded_app.go',
    'cmd/app/delete.go',
    'diffgraph/change_rule.go',
    'resources/identity_annotation.go',
  ].map((file) => ({
    repository: 'carvel-dev/kapp',
    file: `pkg/kapp/${file}`,
    version: 'a89576c5',
  })),
  keepMarkers: [{ key: 'kapp.k14s.io/delete-strategy', equals: 'orphan' }],
  fieldManagers: { deploy: ['kapp*'], deployByUpdate: ['kapp*'] },
  recorded: {
    keys: ['kapp.k14s.io/app', 'kapp.k14s.io/change-group*', 'kapp.k14s.io/change-rule*'],
    neverKeys: ['kapp.k14s.io/original*'],
  },
  // From config/config of carvel-dev/kapp-controller. Deleting an App would uninstall it, whatever the teardown needs of it.
  teardown: {
    stops: [{ kind: 'Deployment.apps', name: 'kapp-controller' }],
    leaves: [{ kind: ['*.kappctrl.k14s.io', '*.packaging.carvel.dev'] }],
  },
};
