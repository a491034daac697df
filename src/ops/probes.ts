import { type FastifyInstance, fastify } from 'fastify';
import { InputError, messageOf } from '../model/errors.ts';
import { log } from './log.ts';
import type { Metrics } from './metrics.ts';

export interface Address {
  /** 0 picks a free one, which is logged. */
  port: number;
  /** Default: 127.0.0.1. */
  host?: string;
}

interface Probes {
  metrics: Metrics;
  /** Throws if the process cannot do its work now. */
  check(): Promise<void>;
}

/** Adds `/livez`, `/healthz` and `/metrics`. */
export function addProbes(app: FastifyInstance, { metrics, check }: Probes): void {
  const open = (summary: string) => ({ schema: { summary, security: [] } });
  app.get('/livez', open('200 while the process runs'), () => ({ status: 'ok' }));
  app.get('/healthz', open('200 if Temporal answers, else 503'), async (_, reply) => {
    try {
      await check();
      return { status: 'ok' };
    } catch (error) {
      // Anyone may ask, so the reason goes to the log alone.
      log.warn({ error: messageOf(error) }, 'Health check failed');
      return reply.code(503).type('application/problem+json').send({ title: 'Service Unavailable', status: 503 });
    }
  });
  app.get('/metrics', async (_, reply) => reply.type(metrics.registry.contentType).send(await metrics.scrape()));
}

export async function listen(app: FastifyInstance, { port, host = '127.0.0.1' }: Address): Promise<void> {
  try {
    log.info({ url: await app.listen({ port, host }), host }, 'Listening');
  } catch (error) {
    throw new InputError(`cannot listen on ${host}:${port}: ${messageOf(error)}`);
  }
}

/** A port with nothing but the probes, for a process that serves no API. It has no authentication. */
export async function serveProbes(address: Address, probes: Probes): Promise<{ close(): Promise<void> }> {
  const app = fastify({ forceCloseConnections: true });
  addProbes(app, probes);
  await listen(app, address);
  return app;
}
