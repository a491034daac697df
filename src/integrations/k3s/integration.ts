import type { Integration } from '../../model/integration.ts';

export const k3s: Integration = {
  name: 'k3s',
  description: 'k3s, which runs the controllers of Kubernetes under its own name',
  // A Go client writes under the name of its program. k3s embeds the controller manager, and keeps that name when it starts it.
  sources: [
    { repository: 'k3s-io/k3s', file: 'pkg/daemons/executor/embed.go', version: '09cbc584d' },
    { repository: 'k3s-io/k3s', file: 'cmd/k3s/main.go', version: '7a09364d9' },
    { repository: 'kubernetes/client-go', file: 'rest/config.go', version: '32ce75a7d' },
  ],
  fieldManagers: { controllerManager: ['k3s'] },
  recorded: { neverKeys: ['objectset.rio.cattle.io/applied'] },
  teardown: {
    leaves: [
      // Deleting one would uninstall its chart, in no order and with the controllers that the teardown needs.
      { kind: '*.helm.cattle.io' },
      // k3s removes it with its Service.
      { kind: 'DaemonSet.apps', when: [{ label: 'svccontroller.k3s.cattle.io/svcname' }] },
    ],
  },
};
