import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { loopbackCertificate } from './certificate.ts';
import { failure, type Reply, resourceManager } from './resource-manager.ts';
import { AzureState, SUBSCRIPTION } from './state.ts';

const TENANT = '22222222-2222-4222-8222-222222222222';
const CLIENT = '33333333-3333-4333-8333-333333333333';

/** A stand-in for Microsoft Entra ID and Resource Manager, on loopback. Patterns match `METHOD /path`. */
export class AzureServer {
  readonly state = new AzureState();
  /** Every request so far, as `METHOD /path`. */
  readonly requests: string[] = [];
  /** Actions that the caller's role leaves out. */
  denied: string[] = [];
  /** The only scope that tokens are issued for. */
  tokenScope = 'https://management.azure.com/.default';
  readonly directory = mkdtempSync(join(tmpdir(), 'winddown-azure-'));
  /** The path to give as `--azure-creds`. */
  readonly credentialsFile = join(this.directory, 'credentials.json');
  credentials = { subscriptionId: SUBSCRIPTION, tenantId: TENANT, clientId: CLIENT, clientSecret: 'dummy-secret' };
  /** Aims a session, or the CLI, at this server. */
  env: Record<string, string> = {};

  readonly #certificate = loopbackCertificate();
  readonly #tokens = new Set<string>();
  readonly #faults: { pattern: RegExp; reply: Reply; times: number }[] = [];
  readonly #pauses = new Set<{ pattern: RegExp; when: 'before' | 'after'; wait(): Promise<void> }>();
  #secretExpired = false;
  readonly #server = createServer(this.#certificate, (request, response) => {
    this.#handle(request)
      .catch((error): Reply => failure(500, 'InternalServerError', String(error)))
      .then(({ status, body, headers }) => {
        response.writeHead(status, { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers });
        response.end(JSON.stringify(body));
      }, console.error);
  });

  static async start(): Promise<AzureServer> {
    const azure = new AzureServer();
    await once(azure.#server.listen(0, '127.0.0.1'), 'listening');
    const url = `https://127.0.0.1:${(azure.#server.address() as AddressInfo).port}`;
    const caFile = join(azure.directory, 'ca.pem');
    writeFileSync(caFile, azure.#certificate.cert);
    writeFileSync(azure.credentialsFile, JSON.stringify(azure.credentials));
    azure.env = { AZURE_AUTHORITY_HOST: url, AZURE_RESOURCE_MANAGER_ENDPOINT: url, NODE_EXTRA_CA_CERTS: caFile };
    return azure;
  }

  async stop(): Promise<void> {
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
    rmSync(this.directory, { recursive: true });
  }

  /** Answers the next matching requests with `reply`, and does not act on them. */
  inject(pattern: RegExp, reply: Reply, times = Infinity): void {
    this.#faults.push({ pattern, reply, times });
  }

  /** Holds the next matching request, `before` it takes effect or `after`, until `release` is called. */
  pauseAt(pattern: RegExp, when: 'before' | 'after' = 'after'): { reached: Promise<void>; release(): void } {
    const reached = Promise.withResolvers<void>();
    const released = Promise.withResolvers<void>();
    const wait = () => {
      reached.resolve();
      return released.promise;
    };
    this.#pauses.add({ pattern, when, wait });
    return { reached: reached.promise, release: released.resolve };
  }

  /** Ends the secret and every token issued for it. */
  expireCredentials(): void {
    this.#secretExpired = true;
    this.#tokens.clear();
  }

  /** Makes a new secret, and saves it in `credentialsFile`. */
  renewCredentials(): void {
    this.#secretExpired = false;
    this.credentials = { ...this.credentials, clientSecret: `dummy-${randomUUID()}` };
    writeFileSync(this.credentialsFile, JSON.stringify(this.credentials));
  }

  async #handle(request: IncomingMessage): Promise<Reply> {
    const url = new URL(`https://${request.headers.host}${request.url}`);
    const line = `${request.method} ${url.pathname}`;
    const form = new URLSearchParams(await text(request));
    this.requests.push(line);
    await this.#pause(line, 'before');
    const fault = this.#faults.find(({ pattern, times }) => times > 0 && pattern.test(line));
    if (fault) fault.times--;
    const reply = fault?.reply ?? this.#route(request, url, form);
    await this.#pause(line, 'after');
    return reply;
  }

  async #pause(line: string, when: 'before' | 'after'): Promise<void> {
    const pause = [...this.#pauses].find((candidate) => candidate.when === when && candidate.pattern.test(line));
    if (pause && this.#pauses.delete(pause)) await pause.wait();
  }

  #route(request: IncomingMessage, url: URL, form: URLSearchParams): Reply {
    const authority = `${url.origin}/${TENANT}`;
    if (url.pathname === `/${TENANT}/v2.0/.well-known/openid-configuration`) {
      const body = {
        issuer: `${authority}/v2.0`,
        authorization_endpoint: `${authority}/oauth2/v2.0/authorize`,
        token_endpoint: `${authority}/oauth2/v2.0/token`,
        jwks_uri: `${authority}/discovery/v2.0/keys`,
      };
      return { status: 200, body };
    }
    if (url.pathname === `/${TENANT}/oauth2/v2.0/token`) return this.#issueToken(form);
    if (!this.#tokens.has(request.headers.authorization ?? '')) return failure(401, 'ExpiredAuthenticationToken');
    return resourceManager(this.state, request.method ?? '', url, this.denied);
  }

  #issueToken(form: URLSearchParams): Reply {
    const refuse = (status: number, error: string, why: string) => ({
      status,
      body: { error, error_description: why },
    });
    if (form.get('client_id') !== CLIENT)
      return refuse(400, 'unauthorized_client', 'AADSTS700016: No such application.');
    if (form.get('client_secret') !== this.credentials.clientSecret) {
      return refuse(401, 'invalid_client', 'AADSTS7000215: Invalid client secret provided.');
    }
    if (this.#secretExpired) return refuse(401, 'invalid_client', 'AADSTS7000222: The client secret keys are expired.');
    if (form.get('scope') !== this.tokenScope)
      return refuse(400, 'invalid_resource', 'AADSTS500011: No such resource.');
    const token = `dummy-token-${randomUUID()}`;
    this.#tokens.add(`Bearer ${token}`);
    return { status: 200, body: { token_type: 'Bearer', expires_in: 3599, access_token: token } };
  }
}
