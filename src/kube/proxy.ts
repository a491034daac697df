import { BlockList, isIP } from 'node:net';
import { type ConnectionOptions, createSecureContext } from 'node:tls';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { ClusterAccessError } from '../model/errors.ts';
import type { Env } from './kubeconfig.ts';

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

/** Without `bits`, the range is that one address. A name is in no range: it is not resolved. */
function inRange(host: string, network: string, bits?: number): boolean {
  const version = isIP(network);
  const [family, allBits] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (!version || isIP(host) !== version || (bits ?? 0) > allBits) return false;
  const range = new BlockList();
  range.addSubnet(network, bits ?? allBits, family);
  return range.check(host, family);
}

/** Whether one entry of `NO_PROXY` covers the URL. As in Go, a malformed entry covers nothing. */
function covers(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const host = withoutBrackets(url.hostname);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inRange(host, network, Number(bits));

  const [, written = entry, port] = /^(\[.*\]|[^:]+):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const name = withoutBrackets(written).replace(/^\*\./, '.');
  if (isIP(host)) return inRange(host, name);
  return name.startsWith('.') ? host.endsWith(name) : host === name || host.endsWith(`.${name}`);
}

/** The proxy that kubectl would take from the environment for this URL, if any. */
export function proxyFor(url: URL, env: Env): string | undefined {
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const variable = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = read(variable);
  const exceptions =
    read('NO_PROXY')
      .toLowerCase()
      .match(/[^,\s]+/g) ?? [];
  if (!proxy || isLoopback(url) || exceptions.some((entry) => covers(entry, url))) return undefined;
  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The value may hold a password, so it is not repeated.
  if (!URL.canParse(address)) throw new ClusterAccessError(`${variable} is not a valid URL`);
  return address;
}

/** An HTTP/2 connection is dropped when its previous ping is still unanswered at the time of the next. */
const PING_INTERVAL_MS = 3000;
/**
 * How much the server may send before it waits for us. With undici's 256 KiB, a large list takes many round trips.
 * A much larger window could hold the answer to a ping back for too long on a slow link.
 */
const WINDOW_BYTES = 2 * 2 ** 20;

/** Pooled connections to one server, through `proxy` if there is one. */
export function dispatcherFor(proxy: string | undefined, tls: ConnectionOptions, allowH2 = true): Dispatcher {
  // undici documents `settings.initialWindowSize`, but reads the value from here.
  const h2Options = {
    pingInterval: PING_INTERVAL_MS,
    initialWindowSize: WINDOW_BYTES,
    connectionWindowSize: WINDOW_BYTES,
  };
  const options = { keepAliveTimeout: 30_000, allowH2, h2Options };
  // Without HTTP/2 a plan opens dozens of connections, and each would parse the certificates again.
  const connect = { ...tls, secureContext: createSecureContext(tls), timeout: 5000 };
  return proxy ? new ProxyAgent({ ...options, uri: proxy, requestTls: connect }) : new Agent({ ...options, connect });
}
