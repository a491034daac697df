// A worker with two cleanups of its own, against an imaginary in-house service.
//   TEMPORAL_ADDRESS=localhost:7233 PORTAL_URL=https://portal.example.com PORTAL_TOKEN=… node examples/worker.ts
import { BlockedError, type CleanupContext, defineAction, defineCleanup, runWorker, z } from 'winddown/worker';

/** Credentials come from the run's cloud profile, never from the request. */
async function portal(method: string, path: string, { env, signal }: CleanupContext<object>): Promise<Response> {
  const headers = { authorization: `Bearer ${env.PORTAL_TOKEN}` };
  const response = await fetch(`${env.PORTAL_URL}${path}`, { method, headers, signal });
  if (response.status === 401) {
    throw new BlockedError({
      cause: 'credentials',
      message: 'the portal rejects our token',
      fix: 'Renew PORTAL_TOKEN.',
    });
  }
  // Any other error is retried.
  if (!response.ok && !(method === 'DELETE' && response.status === 404))
    throw new Error(`the portal answered ${response.status} to ${method} ${path}`);
  return response;
}

// Whoever sends a request chooses the scope, so the schema is what limits their reach.
const Preview = z.strictObject({ preview: z.string().regex(/^[a-z0-9-]+$/) });

const dns = defineCleanup({
  scope: Preview,
  async find(context) {
    const { preview } = context.scope;
    const names = (await (await portal('GET', `/records?preview=${preview}`, context)).json()) as string[];
    return names.map((id) => ({ type: 'dns-record', id, evidence: `tagged preview=${preview}` }));
  },
  async remove({ id }, context) {
    await portal('DELETE', `/records/${encodeURIComponent(id)}`, context);
  },
});

const archive = defineAction({
  scope: Preview,
  describe: ({ preview }) => `archive ${preview} in the portal`,
  async run(context) {
    await portal('PUT', `/archived/${context.scope.preview}`, context);
  },
});

await runWorker({ cleanups: { dns, archive } });
