import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Winddown } from '../../src/client.ts';
import { homeOf } from '../../src/engine/home.ts';
import { engineStatus } from '../../src/engine/processes.ts';
import { type Hook, startApiProxy } from '../support/api-proxy.ts';
import { type AwsCloud, startAws } from '../support/aws/cloud.ts';
import { configMap, ownedBy } from '../support/builders.ts';
import { connect, eventually, unique } from '../support/cluster.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { startOperator } from '../support/operator.ts';
import { type Env, Sandbox } from '../support/sandbox.ts';
import type { AuditEvent } from './audit.ts';
import { CRDS, OPERATED } from './scenes/kinds.ts';

export type Lab = Awaited<ReturnType<typeof startLab>>;

const CLEANUP_MS = 300;

const openSandboxes = new Set<Sandbox>();

/** A control plane with an audit log, stand-in operators, and an embedded engine that reaches it through a proxy. */
export async function startLab({ crds = CRDS, operated = OPERATED } = {}) {
  const controlPlane = await startControlPlane({
    audit: true,
    onProgress: console.error,
    prepare: (access) => Promise.all(crds.map(connect(access).installCrd)),
  });
  const cluster = connect(controlPlane);
  const operators = await Promise.all(operated.map((kind) => startOperator(cluster, { ...kind, delayMs: CLEANUP_MS })));
  const hooks = new Map<unknown, Hook>();
  const proxy = await startApiProxy(controlPlane, (request) => {
    proxy.requests.length = 0;
    return hooks.get(request.headers['impersonate-user'])?.(request);
  });
  const sandbox = await Sandbox.create(proxy.kubeconfig);
  openSandboxes.add(sandbox);
  let auditOffset = 0;
  let aws: Promise<AwsCloud> | undefined;

  /** The environment of a user of its own, so that the proxy and the audit log can tell its requests from the others. */
  function envFor(user: string, hook: Hook): Env {
    hooks.set(user, hook);
    const config = JSON.parse(readFileSync(proxy.kubeconfig, 'utf8'));
    Object.assign(config.users[0].user, { as: user, 'as-groups': ['system:masters'] });
    const KUBECONFIG = join(sandbox.folder, `${user}.kubeconfig`);
    writeFileSync(KUBECONFIG, JSON.stringify(config));
    return { ...sandbox.env, KUBECONFIG };
  }

  return {
    controlPlane,
    cluster,
    sandbox,

    envFor,

    /** moto, which is started when a scene first needs it. */
    aws: () => (aws ??= startAws()),

    clientFor: (user: string, hook: Hook, env: Env = {}) =>
      new Winddown({ env: { ...envFor(user, hook), WINDDOWN_CONCURRENCY: '8', ...env } }),

    /** Returns once the garbage collector has acted on a deletion later than all so far. */
    async collectGarbage() {
      const owner = await cluster.create(configMap(unique('owner')));
      const dependent = await cluster.create(configMap(unique('dependent'), ownedBy(owner)));
      await cluster.remove(owner);
      await eventually(async () => !(await cluster.exists(dependent)), 120_000);
    },

    /** What the API server has logged since the last call. */
    readAudit(): AuditEvent[] {
      const log = readFileSync(controlPlane.auditLog as string);
      const fresh = log.subarray(auditOffset, log.lastIndexOf('\n') + 1);
      auditOffset += fresh.length;
      const lines = fresh.toString().split('\n');
      return lines.filter(Boolean).map((line) => JSON.parse(line));
    },

    /** Copies the engine's log to where it outlasts the lab, and returns that path. */
    keepLog() {
      const path = join(tmpdir(), `${unique('winddown-chaos')}.log`);
      copyFileSync(homeOf(sandbox.env).log, path);
      return path;
    },

    async stop() {
      await Promise.all([sandbox.remove(), ...operators.map((operator) => operator.stop())]);
      openSandboxes.delete(sandbox);
      await controlPlane.stop();
      await proxy.stop();
      await (await aws)?.stop();
    },
  };
}

/** Yields the rounds that `play` makes in a new lab. If a run breaks a promise or `play` throws, the engine's log is kept. */
export async function* inLab<Run extends { violations: string[] }>(play: (lab: Lab) => AsyncIterable<Run[]>) {
  const lab = await startLab();
  let passed = false;
  try {
    let broken = false;
    for await (const round of play(lab)) {
      broken ||= round.some(({ violations }) => violations.length > 0);
      yield round;
    }
    passed = !broken;
  } finally {
    if (!passed) console.error(`The engine's log is kept in ${lab.keepLog()}`);
    await lab.stop();
  }
}

/** Ends the engines of all open labs at once, for a process that is about to exit. */
export function killEngines(): void {
  for (const { env, folder } of openSandboxes) {
    for (const pid of engineStatus(homeOf(env)).pids) process.kill(pid, 'SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
