import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectionOptions } from 'node:tls';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { BlockedError, messageOf } from '../model/errors.ts';
import { noteSecret, noteSecretsAmong, noteSecretsInEnvironment } from '../model/secrets.ts';
import { credentialsBlocker } from './errors.ts';
import type { ClusterConfig, Env } from './kubeconfig.ts';
import { loginOf } from './oidc-login.ts';
import { OidcSession } from './oidc-session.ts';

export interface Proof {
  headers: Record<string, string | string[]>;
  tls: Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;
}

const REUSE_MS = 10_000;
const PLUGIN_TIMEOUT_MS = 60_000;

const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

/** What client-go tells a plugin about the cluster. */
function clusterInfo(cluster: ClusterConfig['cluster']): object {
  const { 'certificate-authority': file, 'certificate-authority-data': data, extensions } = cluster;
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': data || (file && readFileSync(file, 'base64')),
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'],
    config: Array.isArray(extensions)
      ? extensions.find((each) => each?.name === PLUGIN_EXTENSION)?.extension
      : undefined,
  };
}

function toKubeConfig({ cluster, user }: ClusterConfig, env: Env): KubeConfig {
  const { exec } = user;
  const info = {
    apiVersion: exec?.apiVersion,
    kind: 'ExecCredential',
    spec: { interactive: false, cluster: exec?.provideClusterInfo ? clusterInfo(cluster) : undefined },
  };
  const inherited = Object.entries({ ...env, KUBERNETES_EXEC_INFO: JSON.stringify(info) });
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      // Only TLS settings and headers are taken from it, and it rejects plain HTTP.
      server: cluster.server.replace(/^http:/, 'https:'),
      caFile: cluster['certificate-authority'],
      caData: cluster['certificate-authority-data'],
      skipTLSVerify: cluster['insecure-skip-tls-verify'] === true,
      tlsServerName: cluster['tls-server-name'],
    },
    {
      name: 'user',
      certFile: user['client-certificate'],
      certData: user['client-certificate-data'],
      keyFile: user['client-key'],
      keyData: user['client-key-data'],
      token: user.token,
      username: user.username,
      password: user.password,
      // The library would spend an OIDC refresh token without saving the new one.
      authProvider: user['auth-provider']?.name === 'oidc' ? undefined : user['auth-provider'],
      exec: exec && { ...exec, env: [...inherited.map(([name, value]) => ({ name, value })), ...(exec.env ?? [])] },
    },
  );
  return config;
}

function reasonOf(error: unknown): string {
  // A JSON error quotes the plugin's output, which may be a token.
  if (error instanceof SyntaxError) return 'its plugin printed no valid JSON';
  const { code, syscall, path } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' && syscall?.startsWith('spawn')) return `its plugin ${path} is not installed`;
  return messageOf(error).trim() || 'its plugin failed';
}

/** The server would take an empty token for none, and answer as it does to an anonymous user. */
async function readToken(path: string): Promise<string> {
  const token = (await readFile(path, 'utf8')).trim();
  if (!token) throw new Error(`${path} is empty`);
  return token;
}

function oidcSessionOf({ user, userSource }: ClusterConfig, env: Env): OidcSession | undefined {
  const provider = user['auth-provider'];
  // As in client-go, a token of the user's own comes first.
  if (provider?.name !== 'oidc' || !userSource || user.token || user.tokenFile) return undefined;
  const login = loginOf(provider);
  if (!login) throw new Error('its auth-provider needs a config in which every value is text');
  return new OidcSession(login, userSource, env);
}

/** Node sends each character of a header as one byte, and the server reads the bytes as UTF-8. */
const asHeader = (text: string): string => Buffer.from(text).toString('latin1');

function impersonationHeaders(user: ClusterConfig['user']): Proof['headers'] {
  const headers: Proof['headers'] = {};
  if (user.as) headers['Impersonate-User'] = asHeader(user.as);
  if (user['as-uid']) headers['Impersonate-Uid'] = asHeader(user['as-uid']);
  if (user['as-groups']?.length) headers['Impersonate-Group'] = user['as-groups'].map(asHeader);
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    // The server percent-decodes the key. A header's name may not hold parentheses, which URIs may.
    const escaped = encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
    if (values.length > 0) headers[`Impersonate-Extra-${escaped}`] = values.map(asHeader);
  }
  return headers;
}

function noteSecretsOf({ cluster, user }: ClusterConfig, env: Env): void {
  const { exec, token, password, 'client-key-data': key, 'auth-provider': provider } = user;
  noteSecretsAmong(Object.entries({ token, password, key, ...cluster, ...(provider?.config as object) }));
  if (!exec) return;
  noteSecretsInEnvironment(env);
  noteSecretsAmong((exec.env ?? []).map(({ name, value }) => [name, value]));
  // An argument is named either by the one before it, or by its own beginning, as in --client-secret=VALUE.
  const flags = (exec.args ?? []).join('\n').matchAll(/^(--[\w-]+)[=\n](?!--)(.*)$/gm);
  noteSecretsAmong([...flags].map(([, name = '', value]) => [name, value]));
}

/** Turns a kubeconfig user into headers and TLS settings. However many requests ask, a plugin runs once. */
export class Credentials {
  readonly #config: ClusterConfig;
  readonly #env: Env;
  #kubeConfig: KubeConfig | undefined;
  #oidc: OidcSession | undefined;
  #proof: Promise<Proof> | undefined;
  #expires = 0;

  constructor(config: ClusterConfig, env: Env) {
    this.#config = config;
    this.#env = env;
    noteSecretsOf(config, env);
  }

  current(): Promise<Proof> {
    if (!this.#proof || Date.now() > this.#expires) {
      this.#expires = Number.POSITIVE_INFINITY;
      this.#proof = this.#load().then(
        (proof) => {
          this.#expires = Date.now() + REUSE_MS;
          return proof;
        },
        (error: unknown) => {
          this.#expires = 0;
          const reason = reasonOf(error).slice(0, 500);
          throw new BlockedError(
            credentialsBlocker(`cannot get the credentials of context ${this.#config.context}: ${reason}`),
          );
        },
      );
    }
    return this.#proof;
  }

  /** Forgets a proof that the server turned down, unless a newer one has replaced it. */
  reject(proof: Promise<Proof>): void {
    if (proof !== this.#proof) return;
    this.#kubeConfig = undefined;
    this.#proof = undefined;
  }

  async #load(): Promise<Proof> {
    const { user } = this.#config;
    this.#kubeConfig ??= toKubeConfig(this.#config, this.#env);
    this.#oidc ??= oidcSessionOf(this.#config, this.#env);
    const options: RequestOptions = {};
    const timeout = sleep(PLUGIN_TIMEOUT_MS, 'late', { ref: false });
    if (await Promise.race([this.#kubeConfig.applyToHTTPSOptions(options), timeout])) {
      throw new Error('its plugin did not answer within a minute');
    }
    const headers = { ...options.headers, ...impersonationHeaders(user) } as Proof['headers'];
    if (options.auth) headers.Authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`;
    if (user.tokenFile) headers.Authorization = `Bearer ${await readToken(user.tokenFile)}`;
    if (user.tokenSource) headers.Authorization = `Bearer ${await user.tokenSource()}`;
    if (this.#oidc) headers.Authorization = `Bearer ${await this.#oidc.idToken()}`;
    noteSecret(String(headers.Authorization ?? '').split(' ')[1]);
    const { ca, cert, key, rejectUnauthorized = true, servername } = options;
    return { headers, tls: { ca, cert, key, rejectUnauthorized, servername } };
  }
}
