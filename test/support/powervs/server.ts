import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { cosRoutes } from './cos.ts';
import { powerRoutes, transitRoutes, vpcRoutes } from './network.ts';
import { catalogRoutes, cisRoutes, controllerRoutes, iamRoutes } from './platform.ts';
import { type Call, failure, ok, type Reply, type Route, State } from './state.ts';

/** Requests are matched as `METHOD host/path`, such as `DELETE us-south.iaas.cloud.ibm.com/v1/vpcs/vpc-7`. */
const lineOf = ({ method, host, path }: Call) => `${method} ${host}${path}`;

/** The request that starts each stage's deletions, for `pauseAt`. */
export const stageDeletes = {
  'dns-records': /^DELETE .*\/dns_records\//,
  buckets: /^POST s3\./,
  'key-service-ids': /^DELETE .*\/serviceids\/key-/,
  'resource-keys': /^DELETE .*\/resource_keys\//,
  'object-storage': /^DELETE .*\/resource_instances\/cos-/,
  'service-ids': /^DELETE .*\/serviceids\/service-id-/,
  'gateway-connections': /^DELETE .*\/connections\//,
  'transit-gateways': /^DELETE .*\/transit_gateways\/[^/]+$/,
  'load-balancers': /^DELETE .*\/load_balancers\//,
  subnets: /^DELETE .*\/subnets\//,
  vpcs: /^DELETE .*\/vpcs\//,
  'dhcp-servers': /^DELETE .*\/dhcp\//,
  workspaces: /^DELETE .*\/resource_instances\/pvs-/,
};

async function readCall(request: IncomingMessage): Promise<Call> {
  const url = new URL(request.url ?? '', 'http://127.0.0.1');
  const [, host = '', ...segments] = url.pathname.replace(/\/$/, '').split('/');
  const { method = '', headers } = request;
  const path = segments.map((segment) => `/${segment}`).join('');
  return { method, host, path, query: url.searchParams, headers, body: await text(request) };
}

function dispatch(routes: Route[], call: Call): Reply {
  for (const [pattern, handle] of routes) {
    const match = new RegExp(`^${pattern.replace(/:\w+/g, '([^/]+)')}$`).exec(`${call.method} ${call.path}`);
    if (match) return handle(call, ...match.slice(1).map(decodeURIComponent));
  }
  // Not 404, which a client would take for "already gone".
  return failure(405, `the stand-in has no route for ${lineOf(call)}`);
}

/** A stand-in for IBM Cloud on loopback. It takes each service's real host name as the first path segment. */
export async function startIbmCloud() {
  const state = new State();
  const services: [RegExp, Route[]][] = [
    [/iam\.cloud\.ibm\.com$/, iamRoutes(state)],
    [/resource-controller\.cloud\.ibm\.com$/, controllerRoutes(state)],
    [/globalcatalog\.cloud\.ibm\.com$/, catalogRoutes(state)],
    [/^api\.cis\.cloud\.ibm\.com$/, cisRoutes(state)],
    [/^transit\.cloud\.ibm\.com$/, transitRoutes(state)],
    [/\.iaas\.cloud\.ibm\.com$/, vpcRoutes(state)],
    [/\.power-iaas\.cloud\.ibm\.com$/, powerRoutes(state)],
    [/^s3\..*\.cloud-object-storage\.appdomain\.cloud$/, cosRoutes(state)],
  ];
  const validKeys = new Set<string>();
  const keyOfToken = new Map<string, string>();
  const faults = new Set<{ pattern: RegExp; reply: Reply; times: number }>();
  const pauses = new Set<{ pattern: RegExp; arrive(): void; released: Promise<void> }>();
  const log: { request: string; status: number }[] = [];

  function logIn({ body }: Call): Reply {
    const key = new URLSearchParams(body).get('apikey') ?? '';
    if (!validKeys.has(key)) return { status: 400, body: { errorMessage: 'Provided API key could not be found.' } };
    const iat = Math.floor(Date.now() / 1000);
    const parts = [{ alg: 'HS256', typ: 'JWT' }, { iat, exp: iat + 3600, jti: keyOfToken.size }, 'unsigned'];
    const token = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
    keyOfToken.set(`Bearer ${token}`, key);
    return ok({ access_token: token, token_type: 'Bearer', expires_in: 3600, expiration: iat + 3600 });
  }

  function answer(call: Call): Reply {
    const fault = [...faults].find(({ pattern, times }) => times > 0 && pattern.test(lineOf(call)));
    if (fault) {
      fault.times--;
      return fault.reply;
    }
    if (lineOf(call).endsWith('iam.cloud.ibm.com/identity/token')) return logIn(call);
    if (!validKeys.has(keyOfToken.get(String(call.headers.authorization)) ?? '')) return failure(401, 'token expired');
    state.settle();
    return dispatch(services.find(([host]) => host.test(call.host))?.[1] ?? [], call);
  }

  const server = createServer(async (request, response) => {
    const call = await readCall(request).catch(() => undefined);
    if (!call) return;
    const { status, body, headers } = answer(call);
    log.push({ request: lineOf(call), status });
    for (const pause of pauses) {
      if (!pause.pattern.test(lineOf(call))) continue;
      pause.arrive();
      await pause.released;
    }
    const isXml = typeof body === 'string';
    const type = body === undefined ? {} : { 'Content-Type': isXml ? 'application/xml' : 'application/json' };
    response.writeHead(status, { ...type, ...headers }).end(isXml ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  let issued = 0;
  /** The environment that aims a command at this server, with a new, valid key. */
  function freshEnv() {
    const key = `dummy-api-key-${++issued}`;
    validKeys.add(key);
    return { IBMCLOUD_API_KEY: key, IBMCLOUD_ENDPOINT_URL: url };
  }

  return {
    state,
    log,
    env: freshEnv(),
    freshEnv,
    /** Invalidates every key issued so far, and the tokens that came from them. */
    expireCredentials: () => validKeys.clear(),
    /** Answers matching requests with `reply` instead of acting on them. Returns what lifts the fault. */
    fail(pattern: RegExp, reply: Reply, times = Number.POSITIVE_INFINITY) {
      const fault = { pattern, reply, times };
      faults.add(fault);
      return () => faults.delete(fault);
    },
    /** Matching requests take effect, but get no answer until `release`: the worst moment for their sender to die. */
    pauseAt(pattern: RegExp) {
      const reached = Promise.withResolvers<void>();
      const released = Promise.withResolvers<void>();
      pauses.add({ pattern, arrive: reached.resolve, released: released.promise });
      return { reached: reached.promise, release: released.resolve };
    },
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
