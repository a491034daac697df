import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { identifyCluster } from '../../../src/kube/cluster-identity.ts';
import { Kube } from '../../../src/kube/kube.ts';
import { loadClusterConfig } from '../../../src/kube/kubeconfig.ts';
import { servingCertificate } from '../../support/control-plane.ts';
import { cluster, controlPlane, user } from '../../support/e2e.ts';
import { Sandbox } from '../../support/sandbox.ts';
import {
  destroyAs,
  detach,
  fileOf,
  gatedApp,
  kubeconfigWith,
  oneObject,
  ownEngine,
  receiptOf,
  tokenWith,
  userWith,
} from './fixtures.ts';

/** A kubeconfig whose plugin hands out what the shell expression `token` gives. It notes each call. */
function plugin(token: string) {
  const log = fileOf('');
  const script = `printf '{"status":{"token":"%s"}}' "${token}"; printf '%s\\n' "$KUBERNETES_EXEC_INFO" >> "$LOG"`;
  const exec = {
    apiVersion: 'client.authentication.k8s.io/v1',
    command: 'sh',
    args: ['-c', script],
    env: [{ name: 'LOG', value: log }],
  };
  const calls = () => readFileSync(log, 'utf8').split('\n').filter(Boolean);
  return { KUBECONFIG: kubeconfigWith({ exec }), calls };
}

const connectWith = (kubeconfig: string) => Kube.connect(loadClusterConfig({ kubeconfig }, {}), user.env);

describe.concurrent('an exec plugin', () => {
  it("runs once, in each caller's own environment", async () => {
    const { KUBECONFIG, calls } = plugin('$LOGIN_TOKEN');
    const [first, second] = await Promise.all([oneObject(), oneObject()]);

    const allowed = await destroyAs(userWith({ KUBECONFIG, LOGIN_TOKEN: controlPlane.token }), ...first.target);
    expect(allowed.code).toBe(0);
    expect(calls().map((call) => JSON.parse(call))).toMatchObject([{ kind: 'ExecCredential' }]);
    const denied = await destroyAs(userWith({ KUBECONFIG, LOGIN_TOKEN: 'wrong' }), ...second.target);

    expect(denied).toMatchObject({ code: 3, json: { blockers: [{ cause: 'credentials' }] } });
    expect([await cluster.exists(first.object), await cluster.exists(second.object)]).toEqual([false, true]);
  });

  it('is asked again when its token is turned down, once for any number of requests', async () => {
    const { KUBECONFIG, calls } = plugin(`$([ -s "$LOG" ] && echo ${controlPlane.token} || echo expired)`);
    const kube = connectWith(KUBECONFIG);

    const answers = await Promise.all(Array.from({ length: 20 }, () => identifyCluster(kube)));

    expect(new Set(answers.map(({ id }) => id)).size).toBe(1);
    expect(calls()).toHaveLength(2);
  });

  it.for([
    [{ command: 'sh', args: ['-c', 'echo session expired >&2; exit 1'] }, 'session expired'],
    [{ command: 'sh', args: ['-c', 'echo bare-token'] }, 'its plugin printed no valid JSON'],
    [{ command: 'sh', args: ['-c', 'exit 1'] }, 'its plugin failed'],
    [{ command: 'no-such-plugin' }, 'its plugin no-such-plugin is not installed'],
  ])('that fails is reported: %j', async ([exec, message]) => {
    const { code, stderr } = await user.run(['plan', 'cm/any', '--kubeconfig', kubeconfigWith({ exec })]);

    expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringContaining(message) });
    expect(stderr).not.toContain('bare-token');
  });

  it('whose variables a crash has lost blocks the run until resume hands over fresh ones', async (context) => {
    const { KUBECONFIG } = plugin('$LOGIN_TOKEN');
    const own = await ownEngine(context, { KUBECONFIG });
    const loggedIn = new Sandbox({ ...own.env, LOGIN_TOKEN: controlPlane.token });
    const app = await gatedApp();
    const run = await detach(loggedIn, ...app.target);
    await app.halfWay();

    await own.kill('worker');
    await app.open();

    const { code, json } = await own.run(['status', run, '--follow', '-o', 'json']);
    expect(code).toBe(4);
    expect(json.blockers).toMatchObject([
      { cause: 'credentials-lost', message: expect.stringContaining('LOGIN_TOKEN') },
    ]);
    expect(await app.left()).toContain('settings');
    const fresh = { LOGIN_TOKEN: controlPlane.token, KUBECONFIG: plugin('$LOGIN_TOKEN').KUBECONFIG };
    expect((await own.run(['resume', run], { env: fresh })).code).toBe(0);
    expect((await receiptOf(own, run)).phase).toBe('succeeded');
    expect(await app.left()).toEqual([]);
  });
});

it.concurrent('a token file is read again when its token is turned down', async () => {
  const app = await gatedApp();
  const tokenFile = fileOf('not-yet-valid\n');
  const robot = userWith({ KUBECONFIG: kubeconfigWith({ tokenFile }) });
  expect((await destroyAs(robot, ...app.target)).code).toBe(3);

  writeFileSync(tokenFile, `${await tokenWith('cluster-admin', app.namespace)}\n`);
  await app.open();

  expect((await destroyAs(robot, ...app.target)).code).toBe(0);
  expect(await app.left()).toEqual([]);
});

it.concurrent("without a kubeconfig, a Pod's service account and namespace are used", async () => {
  const { namespace, object } = await oneObject();
  const folder = mkdtempSync(join(user.folder, 'service-account-'));
  for (const [name, content] of Object.entries({ namespace, token: controlPlane.token, 'ca.crt': controlPlane.ca })) {
    writeFileSync(join(folder, name), content);
  }
  const { hostname, port } = new URL(controlPlane.server);
  const inPod = userWith({
    KUBECONFIG: undefined,
    KUBERNETES_SERVICE_HOST: hostname,
    KUBERNETES_SERVICE_PORT: port,
    WINDDOWN_SERVICE_ACCOUNT_DIR: folder,
  });

  const { code, json } = await destroyAs(inPod, 'cm/settings');

  expect({ code, cluster: json.cluster.name }).toEqual({ code: 0, cluster: 'in-cluster' });
  expect(await cluster.exists(object)).toBe(false);
});

it.concurrent('impersonation is passed on', async () => {
  const kube = connectWith(kubeconfigWith({ token: controlPlane.token, as: 'intern', 'as-groups': ['red', 'blue'] }));
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';

  const { body } = await kube.connection.request({ method: 'POST', path, body: {}, doing: 'ask who this is' });

  expect(body.status.userInfo).toEqual({ username: 'intern', groups: ['red', 'blue', 'system:authenticated'] });
});

it.concurrent("an impersonated user's extra fields are passed on", async () => {
  const extra = { 'example.com/teams': ['red', 'blue'], 'reason (100%)': ['audit'] };
  const kube = connectWith(kubeconfigWith({ token: controlPlane.token, as: 'intern', 'as-user-extra': extra }));
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';

  const { body } = await kube.connection.request({ method: 'POST', path, body: {}, doing: 'ask who this is' });

  expect(body.status.userInfo.extra).toEqual(extra);
});

it.concurrent('a server without a scheme is reached over TLS', async () => {
  const kube = connectWith(kubeconfigWith({ token: controlPlane.token }, new URL(controlPlane.server).host));
  expect((await identifyCluster(kube)).server).toBe(controlPlane.server);
});

it.concurrent("a cluster's proxy carries the connection", async ({ onTestFinished }) => {
  const { hostname, port, host } = new URL(controlPlane.server);
  const tunnels = new Set();
  const proxy = createHttpServer().on('connect', ({ url }, socket) => {
    tunnels.add(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(port), hostname), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const config = loadClusterConfig({ kubeconfig: controlPlane.kubeconfig }, {});
  config.cluster['proxy-url'] = `http://127.0.0.1:${proxy.address().port}`;
  const kube = Kube.connect(config, {});
  onTestFinished(() => kube.connection.close().then(() => void proxy.close()));

  await identifyCluster(kube);

  expect([...tunnels]).toEqual([host]);
});

it.concurrent('a client certificate is presented', async ({ onTestFinished }) => {
  const files = servingCertificate(controlPlane);
  const [cert, key] = [readFileSync(files.cert), readFileSync(files.key)];
  const server = createServer({ cert, key, requestCert: true, rejectUnauthorized: false }, ({ socket }, response) =>
    response.end(JSON.stringify(socket.getPeerCertificate().fingerprint256)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const credentials = { 'client-certificate': files.cert, 'client-key-data': key.toString('base64') };
  const kube = connectWith(kubeconfigWith(credentials, `https://127.0.0.1:${server.address().port}`));

  const { body } = await kube.connection.request({ path: '/', doing: 'ask who this is' });

  expect(body).toBe(new X509Certificate(cert).fingerprint256);
});
