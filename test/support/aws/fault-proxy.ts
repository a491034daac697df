import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { MotoGaps } from './moto-gaps.ts';
import { shortPages } from './paging.ts';
import { type Answer, type Call, type Handler, readCall, refusal, send } from './wire.ts';

/** An action such as `ec2:DeleteVpc`, a pattern of actions, or a test of the whole call. */
type Match = string | RegExp | ((call: Call) => boolean);

export const isChange = ({ action, params }: Call): boolean =>
  !/:(Describe|List|Get|AssumeRole)/.test(action) && params.get('DryRun') !== 'true';

function matches(match: Match, call: Call): boolean {
  if (typeof match === 'function') return match(call);
  return typeof match === 'string' ? call.action === match : match.test(call.action);
}

/** Stands between the product and moto. Each fault lasts for `times` calls, or until `reset`. */
export class FaultProxy {
  url = '';
  readonly gaps = new MotoGaps();
  calls: Call[] = [];
  peakInFlight = 0;
  #inFlight = 0;
  #handlers: Handler[] = [];
  readonly #server = createServer();

  static async start(upstream: string): Promise<FaultProxy> {
    const proxy = new FaultProxy();
    proxy.#server.on('request', async (request, response) => {
      const { status, headers, body } = await readCall(request, upstream)
        .then((call) => proxy.#answer(call))
        .catch((error): Answer => ({ status: 502, body: String(error) }));
      response.writeHead(status, headers).end(body);
    });
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    proxy.url = `http://127.0.0.1:${(proxy.#server.address() as AddressInfo).port}`;
    return proxy;
  }

  /** The handler added last sees a call first. */
  intercept(match: Match, handler: Handler, times = Infinity): void {
    let left = times;
    this.#handlers.unshift((call, next) => (matches(match, call) && left-- > 0 ? handler(call, next) : next(call)));
  }

  fail(match: Match, code: string, times = Infinity, status = 400): void {
    this.intercept(match, async (call) => refusal(call, code, status), times);
  }

  throttle(match: Match, times: number): void {
    this.fail(match, 'Throttling', times);
  }

  deny(match: Match): void {
    const code = ({ action }: Call) => (action.startsWith('ec2:') ? 'UnauthorizedOperation' : 'AccessDenied');
    this.intercept(match, async (call) => refusal(call, code(call), 403));
  }

  expire(accessKeyId: string): void {
    this.fail((call) => call.accessKeyId === accessKeyId, 'ExpiredToken');
  }

  shortenPages(size: number): void {
    this.intercept(/./, shortPages(size));
  }

  delay(ms: number): void {
    this.intercept(/./, (call, next) => sleep(ms).then(() => next(call)));
  }

  /** Holds the first matching call until `release`. With `applied`, it takes effect and only its answer is held. */
  pauseAt(match: Match, { applied = false } = {}): { reached: Promise<Call>; release(): void } {
    const reached = Promise.withResolvers<Call>();
    const released = Promise.withResolvers<void>();
    const pause: Handler = async (call, next) => {
      const answer = applied ? await next(call) : undefined;
      reached.resolve(call);
      await released.promise;
      return answer ?? next(call);
    };
    this.intercept(match, pause, 1);
    return { reached: reached.promise, release: released.resolve };
  }

  /** Ends all faults and forgets the calls. */
  reset(): void {
    this.#handlers = [];
    this.calls = [];
    this.peakInFlight = 0;
  }

  async stop(): Promise<void> {
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  async #answer(call: Call): Promise<Answer> {
    this.calls.push(call);
    this.peakInFlight = Math.max(this.peakInFlight, ++this.#inFlight);
    const chain = [...this.#handlers, this.gaps.handle];
    const from = (index: number) => (passed: Call) => chain[index]?.(passed, from(index + 1)) ?? send(passed);
    try {
      return await from(0)(call);
    } finally {
      this.#inFlight--;
    }
  }
}
