// The one place that holds a server's token, and that sends it.

import { type Dispatcher, request } from 'undici';
import type * as z from 'zod';
import type { Env } from '../kube/kubeconfig.ts';
import { dispatcherFor, isLoopback, proxyFor } from '../kube/proxy.ts';
import {
  BlockedError,
  ConflictError,
  InputError,
  messageOf,
  OutageError,
  UnavailableError,
  UnknownRunError,
} from '../model/errors.ts';
import { Problem } from '../model/problem.ts';

export interface ServerSettings {
  url: string;
  token: string | undefined;
  allowHttp: boolean;
  /** Supplies `HTTPS_PROXY` and `NO_PROXY`. */
  env: Env;
}

export interface Call {
  /** Parameters that are undefined are left out. */
  query?: Record<string, string | undefined>;
  /** Makes it a POST. */
  body?: object;
  headers?: Record<string, string>;
}

/** A POST may wait for a plan, or for a run's steps to stop. */
const TIMEOUTS_MS = { GET: 60_000, POST: 600_000 };
const GATEWAY_FAILURES = [502, 503, 504];

/** No message repeats the text, because a token may have been put there by mistake. */
function parseAddress({ url, allowHttp }: ServerSettings): URL {
  const address = URL.parse(url);
  if (address?.protocol !== 'https:' && address?.protocol !== 'http:')
    throw new InputError('WINDDOWN_SERVER must be a URL, such as https://winddown.example.com');
  if (address.username || address.password || address.search || address.hash)
    throw new InputError(
      'WINDDOWN_SERVER must have no user, password, query or fragment: the token goes in WINDDOWN_TOKEN',
    );
  if (address.protocol === 'http:' && !isLoopback(address) && !allowHttp) {
    throw new InputError(
      `the token would reach ${address.host} unencrypted: use https, or set WINDDOWN_ALLOW_HTTP=true if you trust the network`,
    );
  }
  return address;
}

function parseToken(given: string | undefined): string {
  const token = given?.trim();
  if (!token) throw new InputError('WINDDOWN_SERVER needs a token: set WINDDOWN_TOKEN');
  if (!/^[!-~]+$/.test(token)) throw new InputError('WINDDOWN_TOKEN must be printable ASCII without spaces');
  return token;
}

/** The error that the server's own client threw, so that a caller sees the same one as it would without a server. */
function errorOf({ status, detail, errors, blockers, run }: Problem): Error {
  if (status === 401) return new InputError('the server does not accept this token: check WINDDOWN_TOKEN');
  if (status === 404) return new UnknownRunError(detail);
  if (status === 409) return new ConflictError(detail, { run });
  if (status === 403 || status === 422) {
    const fix = 'Ask whoever runs the server for a token that may do this.';
    return new BlockedError(blockers ?? { cause: 'policy', message: detail, fix });
  }
  if (status < 500) return new InputError(detail, { field: errors?.[0]?.field });
  return status === 503 ? new OutageError(detail) : new UnavailableError(`the server has failed: ${detail}`);
}

export class ServerConnection {
  readonly #address: URL;
  readonly #token: string;
  readonly #dispatcher: Dispatcher;

  constructor(settings: ServerSettings) {
    this.#address = parseAddress(settings);
    this.#token = parseToken(settings.token);
    // A proxy could read the token of a request without TLS.
    const proxy = this.#address.protocol === 'https:' ? proxyFor(this.#address, settings.env) : undefined;
    this.#dispatcher = dispatcherFor(proxy, {}, false);
  }

  /**
   * Returns the answer as it was sent. It must fit `shape`, so that the reply of something else at this address, such
   * as a sign-in page, is never taken for a success.
   */
  async send<Answer>(path: string, shape: z.ZodType, call: Call = {}): Promise<Answer> {
    const { origin } = this.#address;
    const { status, document } = await this.#exchange(path, call);
    if (status >= 200 && status < 300 && shape.safeParse(document).success) return document as Answer;
    if (status >= 300 && status < 400)
      throw new InputError(
        `${origin} redirects, and the token is not forwarded: set WINDDOWN_SERVER to the API's own address`,
      );
    if (status >= 400 && Problem.safeParse(document).success) {
      // A gateway may quote the request's headers in its error.
      const withoutToken = (_: string, value: unknown): unknown =>
        typeof value === 'string' ? value.replaceAll(this.#token, '[token]') : value;
      throw errorOf(JSON.parse(JSON.stringify(document, withoutToken)));
    }
    const message = `${origin} answered with status ${status}, but not as winddown's API would`;
    throw GATEWAY_FAILURES.includes(status) ? new OutageError(message) : new UnavailableError(message);
  }

  /** undici's `request` follows no redirect. */
  async #exchange(path: string, { query = {}, body, headers }: Call): Promise<{ status: number; document: unknown }> {
    const url = new URL(this.#address);
    url.pathname = url.pathname.replace(/\/+$/, '') + path;
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
    const method = body ? 'POST' : 'GET';
    try {
      const response = await request(url, {
        method,
        dispatcher: this.#dispatcher,
        headersTimeout: TIMEOUTS_MS[method],
        headers: {
          ...headers,
          authorization: `Bearer ${this.#token}`,
          ...(body && { 'content-type': 'application/json' }),
        },
        body: body && JSON.stringify(body),
      });
      const document = await response.body.json().catch((error: unknown) => {
        if (!(error instanceof SyntaxError)) throw error;
      });
      return { status: response.statusCode, document };
    } catch (error) {
      const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
      throw new OutageError(`cannot reach the server at ${url.origin}: ${reason}`);
    }
  }
}
