import { finished, Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';
import type { RunHandle } from '../client.ts';
import { toProblem } from './problems.ts';

/** Proxies drop a connection that stays silent. */
const KEEP_ALIVE_MS = 15_000;
const RECEIPT = 'receipt';

const event = (name: string, data: unknown): string => `event: ${name}\nid: ${name}\ndata: ${JSON.stringify(data)}\n\n`;

/** Each event holds the whole state, so a client that reconnects, to this server or another, needs no replay. */
async function* eventsOf(run: RunHandle, signal: AbortSignal): AsyncGenerator<string> {
  yield 'retry: 1000\n\n';
  try {
    for await (const snapshot of run.follow(signal))
      yield event('objects' in snapshot ? RECEIPT : 'progress', snapshot);
  } catch (error) {
    if (!signal.aborted) yield event('problem', toProblem(error as Error));
  }
}

/** Streams a run until it ends, the client leaves, or the server closes. */
export function sendEvents(reply: FastifyReply, run: RunHandle, closing: AbortSignal): FastifyReply {
  // An EventSource reconnects whenever a stream ends, until it is answered with 204.
  if (reply.request.headers['last-event-id'] === RECEIPT) return reply.code(204).send();
  const left = new AbortController();
  const stream = Readable.from(eventsOf(run, AbortSignal.any([closing, left.signal])));
  const keepAlive = setInterval(() => stream.readable && stream.unshift(':\n\n'), KEEP_ALIVE_MS);
  // Unlike a listener, this also hears of a client that has left already.
  finished(reply.raw, () => {
    clearInterval(keepAlive);
    left.abort();
  });
  const headers = { 'cache-control': 'no-store', 'x-accel-buffering': 'no', connection: 'close' };
  return reply.type('text/event-stream').headers(headers).send(stream);
}
