import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Access {
  server: string;
  /** PEM. */
  ca: string;
  token: string;
}

/** Writes a kubeconfig whose only context is named `test`, and returns its path. */
export function writeKubeconfig(folder: string, { server, ca, token, namespace }: Access & { namespace?: string }) {
  const path = join(folder, `kubeconfig-${randomUUID()}`);
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': btoa(ca) } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
  };
  writeFileSync(path, JSON.stringify(config, null, 2), { mode: 0o600 });
  return path;
}
