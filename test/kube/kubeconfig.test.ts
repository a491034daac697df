import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { Credentials } from '../../src/kube/credentials.ts';
import { loadClusterConfig } from '../../src/kube/kubeconfig.ts';

const HOME = mkdtempSync(join(tmpdir(), 'winddown-kubeconfig-'));
afterAll(() => rmSync(HOME, { recursive: true }));

function kubeconfig(name: string, { current = name, namespace = name } = {}): string {
  const path = join(HOME, name, 'config');
  mkdirSync(dirname(path), { recursive: true });
  const lines = [
    `\uFEFFcurrent-context: "${current}"`,
    `clusters: [{ name: ${name}, cluster: { server: "https://${name}.invalid", certificate-authority: ca.crt } }]`,
    `users: [{ name: admin, user: { tokenFile: token, exec: { command: ./login } } }]`,
    `contexts: [{ name: ${name}, context: { cluster: ${name}, user: admin, namespace: ${namespace} } }]`,
  ];
  writeFileSync(path, lines.join('\r\n'));
  return path;
}

const [a, b] = [kubeconfig('a'), kubeconfig('b')];
const load = (paths: string[], choice = {}) => loadClusterConfig(choice, { HOME, KUBECONFIG: paths.join(delimiter) });

it('takes the first current context, skipping files that are missing or set none', () => {
  expect(load([a, b]).context).toBe('a');
  expect(load([join(HOME, 'missing'), kubeconfig('c', { current: '' }), b, a]).context).toBe('b');
  expect(load([a], { kubeconfig: b }).context).toBe('b');
});

it('takes the first entry of a name, with paths relative to its own file', () => {
  expect(load([a, b], { context: 'b' })).toMatchObject({
    namespace: 'b',
    cluster: { server: 'https://b.invalid', 'certificate-authority': join(HOME, 'b', 'ca.crt') },
    user: { tokenFile: join(HOME, 'a', 'token'), exec: { command: join(HOME, 'a', 'login') } },
  });
});

it.each([
  [[], {}, `no kubeconfig at ${join(HOME, '.kube', 'config')}`],
  [[a], { kubeconfig: join(HOME, 'missing') }, 'cannot read the kubeconfig'],
  [[a], { kubeconfig: '' }, '--kubeconfig is empty'],
  [[a], { context: '' }, '--context is empty'],
  [[kubeconfig('d', { current: '' })], {}, 'sets no current context'],
  [[kubeconfig('e', { namespace: '007' })], {}, 'must be text: quote it'],
])('never guesses a cluster or a namespace: case %#', (paths, choice, message) => {
  expect(() => load(paths, choice)).toThrow(message);
});

it('names an empty token file instead of going on anonymously', async () => {
  const tokenFile = join(HOME, 'token');
  writeFileSync(tokenFile, '\n');
  const config = loadClusterConfig({ kubeconfig: kubeconfig('rotating') }, {});
  const cluster = { server: config.cluster.server };
  await expect(new Credentials({ ...config, cluster, user: { tokenFile } }, {}).current()).rejects.toThrow('is empty');
});

function withEntries(name: string, cluster: object, user: object = {}) {
  const path = join(HOME, name);
  const contexts = [{ name, context: { cluster: name, user: name } }];
  writeFileSync(path, JSON.stringify({ contexts, clusters: [{ name, cluster }], users: [{ name, user }] }));
  return load([path], { context: name });
}

it.each([
  [{ 'certificate-authority': 'ca.crt' }, {}, 'https'],
  [{ 'insecure-skip-tls-verify': true }, {}, 'https'],
  [{}, { 'client-certificate': 'me.crt' }, 'https'],
  [{}, { token: 'secret' }, 'http'],
])('gives a bare host:port its scheme: case %#', (cluster, user, scheme) => {
  const config = withEntries('bare', { server: 'api.invalid:6443', ...cluster }, user);
  expect(config.cluster.server).toBe(`${scheme}://api.invalid:6443`);
});

it.each(['', 'api.invalid:6443/path', 'ftp://api.invalid', 'api.invalid:port'])('rejects the server "%s"', (server) => {
  expect(() => withEntries('wrong', { server })).toThrow('is not a valid server URL');
});

it("tells a plugin the cluster's CA and the extension that is meant for it", async () => {
  writeFileSync(join(HOME, 'ca.crt'), 'authority');
  const seen = join(HOME, 'exec-info');
  const extensions = [
    { name: 'other', extension: { private: true } },
    { name: 'client.authentication.k8s.io/exec', extension: { audience: 'work' } },
  ];
  const script = `printf %s "$KUBERNETES_EXEC_INFO" > "$0"; echo '{"status":{"token":"t"}}'`;
  const exec = { command: '/bin/sh', args: ['-c', script, seen], provideClusterInfo: true };
  const server = 'https://api.invalid';
  await new Credentials(
    withEntries('info', { server, 'certificate-authority': 'ca.crt', extensions }, { exec }),
    {},
  ).current();
  expect(JSON.parse(readFileSync(seen, 'utf8')).spec.cluster).toEqual({
    server,
    'certificate-authority-data': btoa('authority'),
    config: { audience: 'work' },
  });
});
