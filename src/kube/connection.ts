import { createHash } from 'node:crypto';
import { channel } from 'node:diagnostics_channel';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext, type SecureContext } from 'node:tls';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import type { WebSocket } from 'ws';
import { toMs } from '../model/duration.ts';
import { BlockedError, messageOf, TransientError } from '../model/errors.ts';
import { Credentials, type Proof } from './credentials.ts';
import { ApiBusyError, ApiError, type ApiStatus, codeOf, denierIn, type Subject, showsSymptom } from './errors.ts';
import type { ClusterConfig, Env } from './kubeconfig.ts';
import { dispatcherFor, isLoopback, proxyFor } from './proxy.ts';
import { Throttle } from './throttle.ts';

export interface Call {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /** For messages: `delete Pod shop/web`. */
  doing: string;
  /** Passed on in an error, for its diagnosis. */
  subject?: Subject;
  query?: Record<string, string | number | undefined>;
  headers?: Record<string, string | undefined>;
  body?: unknown;
  /** The server answers this read at once, so the first attempt takes a long silence for a dead connection. */
  isQuick?: boolean;
  /** A read stops at once. A write that has been sent is awaited, so that none lands after the run has ended. */
  signal?: AbortSignal;
}

/** One request as it is sent, then its parsed `reply` or the status `code` that it failed with. */
export interface Traffic {
  call: Call;
  reply?: { body: unknown };
  code?: number;
}

export const apiTraffic = channel('winddown:api-traffic');

export interface Reply<Body> {
  code: number;
  etag: string | undefined;
  body: Body;
}

/** Publishes `{ method, code }` for every failed request; `code` is 0 when there was no reply. */
export const apiErrors = channel('winddown:api-error');

/** Publishes a message whenever a request gets no reply, even if its next attempt succeeds. */
const connectionFailures = channel('winddown:connection-failure');

/** The lists of most plans then fit in one round trip, and within kube-apiserver's 100 streams to a connection. */
const MOST_IN_FLIGHT = 96;
const CONCURRENT_WRITES = 64;
const READ_ATTEMPTS = 4;
const QUICK_REPLY_MS = 5000;
const CONCURRENT_HANDSHAKES = 24;

async function textOf({ headers, body }: Dispatcher.ResponseData): Promise<string> {
  if (headers['content-encoding'] !== 'gzip') return body.text();
  return String(await promisify(gunzip)(await body.bytes()));
}

function parseStatus(text: string): ApiStatus {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return { message: text.trim() };
  }
}

/** Pooled, authenticated, throttled HTTP to one API server. */
export class Connection {
  readonly config: ClusterConfig;
  /** How many objects one step works on at a time. */
  readonly concurrency: number;
  readonly #proxy: string | undefined;
  readonly #server: URL;
  readonly #credentials: Credentials;
  readonly #throttle: Throttle;
  /** Sockets have a queue of their own, so that no request waits behind hundreds of handshakes. */
  readonly #handshakes = new Throttle(CONCURRENT_HANDSHAKES);
  readonly #timeoutMs: number;
  readonly #closeListeners: (() => void)[] = [];
  readonly #digests = new WeakMap<Proof, string>();
  readonly #secureContexts = new WeakMap<Proof, SecureContext>();
  #pool: { dispatcher: Dispatcher; tls: Proof['tls'] } | undefined;

  constructor(config: ClusterConfig, env: Env) {
    this.config = config;
    this.#server = new URL(config.cluster.server);
    this.#proxy = config.cluster['proxy-url'] || proxyFor(this.#server, env);
    const exposed = this.#server.protocol === 'http:' && !isLoopback(this.#server);
    this.#credentials = new Credentials(exposed ? { ...config, user: {} } : config, env);
    const mostInFlight = Math.max(1, Math.trunc(Number(env.WINDDOWN_CONCURRENCY)) || MOST_IN_FLIGHT);
    this.concurrency = env.WINDDOWN_CONCURRENCY ? mostInFlight : CONCURRENT_WRITES;
    this.#throttle = new Throttle(mostInFlight);
    this.#timeoutMs = toMs(env.WINDDOWN_REQUEST_TIMEOUT ?? '') || 35_000;
  }

  /** Waits for a period that begins and ends with no request waiting to be sent. */
  async sleepAfterQueue(periodMs: number, signal?: AbortSignal): Promise<void> {
    for (let wasQueued = true; wasQueued || this.#throttle.hasQueue; ) {
      wasQueued = this.#throttle.hasQueue;
      await sleep(periodMs, undefined, { signal, ref: false });
    }
  }

  /** WebSockets are opened directly, so they are not used where traffic must go through a proxy. */
  get canOpenSockets(): boolean {
    return !this.#proxy;
  }

  /** Reads are retried here, because a plan may make hundreds of them. Writes are retried by Temporal. */
  async request<Body>(call: Call): Promise<Reply<Body>> {
    const encoding = call.method || this.config.cluster['disable-compression'] ? undefined : 'gzip';
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#throttle.run(async () => {
          const headers = { 'accept-encoding': encoding, ...call.headers };
          const response = await this.open({ ...call, headers, isQuick: call.isQuick && attempt === 1 });
          const body = this.#parse<Body>(call, await this.#guard(call, textOf(response)));
          return { code: response.statusCode, etag: response.headers.etag as string | undefined, body };
        }, call.signal);
      } catch (error) {
        // An expired continue token stays expired.
        const mayPass = error instanceof TransientError && codeOf(error) !== 410;
        if (call.method || attempt === READ_ATTEMPTS || !mayPass) throw error;
        await sleep(error.retryAfterMs ?? 25 * 2 ** attempt, undefined, { signal: call.signal });
      }
    }
  }

  /** Sends one request, and returns a successful reply with its body unread. */
  async open(call: Call, bodyTimeout = this.#timeoutMs, refreshed = false): Promise<Dispatcher.ResponseData> {
    apiTraffic.publish({ call } satisfies Traffic);
    const pending = this.#credentials.current();
    const proof = await pending;
    call.signal?.throwIfAborted();
    const method = call.method ?? 'GET';
    // Certificates that cannot be parsed throw at once, and are reported like any other failure to connect.
    const send = async (): Promise<Dispatcher.ResponseData> =>
      this.#dispatcher(proof.tls).request({
        origin: this.#server.origin,
        path: this.#pathAndQuery(call),
        method,
        headers: {
          accept: 'application/json',
          'content-type': 'application/json',
          'user-agent': 'winddown',
          ...proof.headers,
          ...call.headers,
        },
        body: call.body === undefined ? undefined : JSON.stringify(call.body),
        signal: call.method ? undefined : call.signal,
        headersTimeout: call.isQuick ? Math.min(QUICK_REPLY_MS, this.#timeoutMs) : this.#timeoutMs,
        bodyTimeout,
      });
    const response = await this.#guard(call, send());
    const code = response.statusCode;
    if (code < 300 || code === 304) return response;

    const status = parseStatus(await this.#guard(call, textOf(response)));
    if (code === 401 && !refreshed) {
      this.#credentials.reject(pending);
      return this.open(call, bodyTimeout, true);
    }
    if (code !== 404) apiErrors.publish({ method, code });
    apiTraffic.publish({ call, code } satisfies Traffic);
    const mayPass = code >= 500 || [408, 409, 410, 429].includes(code);
    if (!mayPass || denierIn(status)) throw new ApiError(code, status, call.doing, call.subject);
    const retryAfterMs = Number(response.headers['retry-after']) * 1000 || undefined;
    // A kind whose cache is still filling answers 429 too, which says nothing of the server's load.
    if (code === 429 && !showsSymptom(status.message ?? '', 'cache-initializing'))
      this.#throttle.pushBack(retryAfterMs ?? 200);
    throw new ApiBusyError(code, status, call.doing, retryAfterMs, call.subject);
  }

  /** Opens a WebSocket. `attach` runs before any message can arrive. The socket does not keep the process alive. */
  async openSocket<Result>(call: Call, attach: (socket: WebSocket) => Result): Promise<Result> {
    const [{ WebSocket }, proof] = await Promise.all([import('ws'), this.#credentials.current()]);
    // Parsing the certificates for each of hundreds of sockets would cost more than their handshakes.
    const secureContext = this.#secureContexts.get(proof) ?? createSecureContext(proof.tls);
    this.#secureContexts.set(proof, secureContext);
    const options = {
      ...(proof.tls as object),
      secureContext,
      // Node sends each value of a list as a header of its own, which impersonated groups need.
      headers: { 'user-agent': 'winddown', ...proof.headers, ...call.headers } as Record<string, string>,
      origin: this.#server.origin,
      handshakeTimeout: this.#timeoutMs,
      perMessageDeflate: false,
    };
    return this.#handshakes.run(
      () =>
        new Promise((resolve, reject) => {
          const socket = new WebSocket(this.#server.origin + this.#pathAndQuery(call), options);
          socket.on('error', reject);
          socket.once('upgrade', (response) => response.socket.unref());
          socket.once('open', () => resolve(attach(socket)));
          socket.once('unexpected-response', (_, { statusCode = 0 }) => {
            reject(new ApiError(statusCode, {}, call.doing));
            socket.terminate();
          });
        }),
    );
  }

  /** Changes whenever the token, the client certificate or the impersonated identity does. */
  async credentialsDigest(): Promise<string> {
    const proof = await this.#credentials.current();
    const digest =
      this.#digests.get(proof) ??
      createHash('sha256')
        .update(JSON.stringify([proof.headers, String(proof.tls.cert)]))
        .digest('hex');
    this.#digests.set(proof, digest);
    return digest;
  }

  async certificateAuthority(): Promise<string> {
    return String((await this.#credentials.current()).tls.ca ?? '');
  }

  onClose(listener: () => void): void {
    this.#closeListeners.push(listener);
  }

  async close(): Promise<void> {
    for (const listener of this.#closeListeners) listener();
    await this.#pool?.dispatcher.close();
    this.#pool = undefined;
  }

  #pathAndQuery({ path, query = {} }: Call): string {
    const pairs = Object.entries(query).flatMap(([key, value]) =>
      value === undefined ? [] : [`${key}=${encodeURIComponent(value)}`],
    );
    return this.#server.pathname.replace(/\/$/, '') + path + (pairs.length > 0 ? `?${pairs.join('&')}` : '');
  }

  /** A gateway or a login page may answer in the server's place. The parser's own error would quote the body. */
  #parse<Body>(call: Call, text: string): Body {
    try {
      const body = text ? JSON.parse(text) : undefined;
      apiTraffic.publish({ call, reply: { body } } satisfies Traffic);
      return body;
    } catch {
      throw new TransientError(`cannot ${call.doing}: ${this.#server.origin} does not answer as Kubernetes does`);
    }
  }

  async #guard<Result>(call: Call, network: Promise<Result>): Promise<Result> {
    try {
      return await network;
    } catch (error) {
      call.signal?.throwIfAborted();
      apiErrors.publish({ method: call.method ?? 'GET', code: 0 });
      const code = String((error as { code?: string }).code);
      const message = `cannot reach ${this.#server.origin} to ${call.doing}: ${messageOf(error) || code}`;
      connectionFailures.publish(message);
      // When one pooled connection has died silently, the others usually have too.
      if (code === 'UND_ERR_HEADERS_TIMEOUT') this.#retirePool();
      if (!/CERT|SIGNATURE/.test(code)) throw new TransientError(message, { cause: error });
      throw new BlockedError({ cause: 'tls', message, fix: "Check the kubeconfig's server and certificates." });
    }
  }

  #dispatcher(tls: Proof['tls']): Dispatcher {
    const pool = this.#pool;
    if (pool?.tls === tls) return pool.dispatcher;
    if (pool && String(pool.tls.cert) === String(tls.cert) && String(pool.tls.ca) === String(tls.ca)) {
      pool.tls = tls;
      return pool.dispatcher;
    }
    this.#retirePool();
    this.#pool = { dispatcher: this.#connect(tls), tls };
    return this.#pool.dispatcher;
  }

  /** Requests in flight finish on the old connections, and later ones open new connections. */
  #retirePool(): void {
    this.#pool?.dispatcher.close().catch(() => {});
    this.#pool = undefined;
  }

  #connect(tls: Proof['tls']): Dispatcher {
    // Over HTTP/2, undici joins a repeated header, which the server would take for one value.
    const { 'as-groups': groups = [], 'as-user-extra': extra = {} } = this.config.user;
    const allowH2 = [groups, ...Object.values(extra)].every((values) => values.length < 2);
    return dispatcherFor(this.#proxy, tls, allowH2);
  }
}
