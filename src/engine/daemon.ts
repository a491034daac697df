import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { NativeConnection } from '@temporalio/worker';
import { folderStore } from '../activities/undo/store.ts';
import { toMs } from '../model/duration.ts';
import { messageOf, UnavailableError } from '../model/errors.ts';
import { DEFAULT_TASK_QUEUE } from '../model/run.ts';
import { log } from '../ops/log.ts';
import { IDENTITY } from '../temporal/names.ts';
import { Overlaps } from '../temporal/overlaps.ts';
import { CHANNEL_ARGS, Service } from '../temporal/service.ts';
import { TemporalRuns } from '../temporal/temporal-runs.ts';
import { openRunOf } from '../temporal/undo-runs.ts';
import { createTemporalWorker, installRuntime } from '../temporal/worker.ts';
import { sealingCodec } from './codec.ts';
import { ContextCredentials } from './context-credentials.ts';
import { CredentialStore } from './credential-store.ts';
import { markFinished } from './database.ts';
import { EmbeddedRuns } from './embedded-runs.ts';
import { buildId, type Home } from './home.ts';
import { type EngineCall, type EngineReply, toWire } from './protocol.ts';
import { ReceiverStore } from './receiver-store.ts';
import { type EmbeddedServer, SERVER_START_MS } from './server.ts';

const NAMESPACE = 'default';
const RETENTION_SECONDS = 30 * 24 * 3600;
const IDLE_MS = toMs(process.env.WINDDOWN_IDLE_TIMEOUT ?? '') || 600_000;
const SUPERVISE_MS = 250;
const SWEEP_MS = Math.min(IDLE_MS, 30_000);
const MOST_DEATHS = 3;
const DEATHS_WINDOW_MS = 60_000;
const STOP_MS = 5000;

/** The embedded engine's worker, and the socket through which commands reach it. Resolves once both are up. */
export async function startDaemon(home: Home, key: Buffer, server: EmbeddedServer): Promise<void> {
  installRuntime();
  if (!(await server.started())) throw new Error('the Temporal server did not start');
  markFinished(home);
  const { address } = server;
  const dataConverter = {
    payloadCodecs: [sealingCodec(key)],
    failureConverterPath: fileURLToPath(new URL('../../dist/engine/failure-converter.js', import.meta.url)),
  };
  const client = new Client({
    identity: IDENTITY,
    connection: Connection.lazy({ address, channelArgs: CHANNEL_ARGS, connectTimeout: SERVER_START_MS }),
    namespace: NAMESPACE,
    dataConverter,
  });
  // The server opens its port before it serves. This call retries until it does; the worker's connection would not.
  await client.connection.ensureConnected();
  const service = new Service(client, DEFAULT_TASK_QUEUE, address);
  const temporalRuns = new TemporalRuns(service, true);
  const receivers = new ReceiverStore(home.receivers, key);
  const runs = new EmbeddedRuns(
    temporalRuns,
    new CredentialStore(home.grants, key),
    new ContextCredentials(new CredentialStore(home.contextGrants, key)),
    receivers,
  );
  const worker = await createTemporalWorker(
    {
      access: runs.access,
      cleanups: {},
      payloads: service.payloads,
      receiversOf: receivers.receiversOf,
      steps: temporalRuns.steps,
      undo: {
        storage: { store: folderStore(home.undo), key },
        startTimer: (owner, request) => runs.startTimer(owner, request),
        openRunOf: (lock) => openRunOf(temporalRuns, lock),
      },
      overlaps: new Overlaps(service),
    },
    {
      connection: await NativeConnection.connect({ address }),
      namespace: NAMESPACE,
      taskQueue: DEFAULT_TASK_QUEUE,
      dataConverter,
    },
  );
  const working = worker.run();

  const build = buildId();
  let lastUsed = Date.now();
  let stopping = false;

  const answer = async (request: IncomingMessage): Promise<EngineReply> => {
    // A command asks whether the engine still answers at all.
    if (request.method === 'GET') return {};
    const call = (await json(request)) as EngineCall;
    if (call.build !== build) return { outdated: true };
    if (stopping) throw new UnavailableError('the engine is stopping. Open runs continue when it is next started');
    lastUsed = Date.now();
    return { result: await runs.handle(call) };
  };
  const socket = createServer((request, response) => {
    void answer(request)
      .catch((error: unknown): EngineReply => ({ error: toWire(error) }))
      .then((reply) => response.end(JSON.stringify(reply)));
  });
  rmSync(home.socket, { force: true });
  await once(socket.listen(home.socket), 'listening');

  const stop = async (reason: string): Promise<void> => {
    if (stopping) return;
    stopping = true;
    log.info({ reason }, 'The engine is stopping');
    if (worker.getState() === 'RUNNING') worker.shutdown();
    await Promise.race([working.catch(() => {}), sleep(STOP_MS)]);
    await server.stop();
    process.exit(0);
  };
  /** A command that comes now, or is waiting, finds no engine and starts the next, instead of being turned away. */
  const makeWay = (reason: string): Promise<void> => {
    socket.close().closeAllConnections();
    return stop(reason);
  };
  process.on('SIGTERM', () => void stop('asked to'));
  working.catch((error: unknown) => makeWay(messageOf(error)));

  const every = async (periodMs: number, work: () => Promise<void>): Promise<void> => {
    for (await sleep(periodMs); !stopping; await sleep(periodMs)) {
      await work().catch((error: unknown) => log.warn(messageOf(error)));
    }
  };
  let deaths: number[] = [];
  const lockFile = (): number | undefined => statSync(home.lock, { throwIfNoEntry: false })?.ino;
  const ownLock = lockFile();
  void every(SUPERVISE_MS, async () => {
    // No command could find this engine any more, not even to stop it.
    if (lockFile() !== ownLock) return stop('its state folder was removed');
    if (!(await server.revive())) return;
    deaths = [...deaths.filter((at) => Date.now() - at < DEATHS_WINDOW_MS), Date.now()];
    // Something else may have taken its port. The next engine picks another.
    if (deaths.length > MOST_DEATHS) await makeWay('the Temporal server keeps dying');
  });
  void every(SWEEP_MS, async () => {
    if ((await runs.sweep()) > 0) lastUsed = Date.now();
    if (Date.now() - lastUsed >= IDLE_MS) await makeWay('idle');
  });
  const config = { workflowExecutionRetentionTtl: { seconds: RETENTION_SECONDS as never } };
  await service.within(20_000, () => client.workflowService.updateNamespace({ namespace: NAMESPACE, config }));
}
