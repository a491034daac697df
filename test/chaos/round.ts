import pMap from 'p-map';
import type { RunHandle, Status, Winddown } from '../../src/client.ts';
import type { Hook } from '../support/api-proxy.ts';
import { type Cluster, unique } from '../support/cluster.ts';
import { accepted } from './audit.ts';
import { claimedBy, type Evidence, look, objectsOf, violationsIn } from './check.ts';
import { Injector, type Outage } from './injector.ts';
import type { Lab } from './lab.ts';
import { SCENES, type TargetName } from './scenes/index.ts';
import type { Scene } from './scenes/scene.ts';
import { OUTAGES, type Shot } from './schedule.ts';
import { PATIENCE_MS, tending, waitOrGiveUp } from './waiting.ts';

/** What an entry needs in order to start its run in a way of its own. */
export interface Stage {
  cluster: Cluster;
  client: Winddown;
  scene: Scene;
  /** Records a broken promise that the final state will not show. */
  report(violation: string): void;
}

export interface Entry {
  target: TargetName;
  shot?: Shot;
  /** Puts something more between the run and the server. */
  tamper?(scene: Scene, hook: Hook): Hook;
  /** Returns the run to check, and leaves the right result in the scene. Default: one approved `destroy`. */
  begin?(stage: Stage): Promise<RunHandle>;
}

export interface Result extends Entry {
  fired: boolean;
  counts: Map<string, number>;
  evidence: Evidence;
  violations: string[];
}

/** Runs that no outage has to catch go this many at a time. */
export const AT_ONCE = 24;

const destroy = ({ client, scene }: Stage) => client.destroy({ ...scene.request, autoApprove: true });

async function start(lab: Lab, entry: Entry, outage: Outage) {
  const { target, shot, tamper, begin = destroy } = entry;
  const scene = await SCENES[target](lab);
  const injector = new Injector(lab.cluster, scene, shot, outage);
  const user = unique('run');
  const env = { WINDDOWN_REQUEST_TIMEOUT: shot?.fault === 'hang' ? '3s' : '5m', ...scene.cloud?.env };
  scene.cloud?.intercept(injector.strike);
  const client = lab.clientFor(user, tamper?.(scene, injector.hook) ?? injector.hook, env);
  const reported: string[] = [];
  const report = (violation: string) => void reported.push(`steering: ${violation}`);
  const run = await tending(scene, begin({ cluster: lab.cluster, client, scene, report }));
  injector.cancel.resolve(() => void run.cancel().catch(console.error));
  return { entry, scene, injector, user, run, reported };
}

type Started = Awaited<ReturnType<typeof start>>;

/** The run's status once it has ended or blocked, or `signal` has fired. */
function follow(run: RunHandle, scene: Scene, signal: AbortSignal): Promise<Status> {
  const isBlockedAsExpected = ({ phase }) => phase === 'blocked' && !!scene.phases?.includes(phase);
  return tending(scene, waitOrGiveUp(run, isBlockedAsExpected, signal));
}

async function untilHeld({ run, scene, injector }: Started): Promise<void> {
  const held = new AbortController();
  void injector.held.promise.then(() => held.abort());
  await follow(run, scene, AbortSignal.any([held.signal, AbortSignal.timeout(PATIENCE_MS)]));
}

async function finish(lab: Lab, started: Started) {
  const { run, scene } = started;
  const receipt = await follow(run, scene, AbortSignal.timeout(PATIENCE_MS));
  const atReceipt = await look(lab.cluster, claimedBy(receipt));
  if (!receipt.finishedAt) await run.cancel();
  return { ...started, receipt, atReceipt };
}

async function strike({ sandbox, controlPlane }: Lab, fault: string, outage: Outage): Promise<void> {
  outage.over = true;
  // The API server is dead as soon as this call returns, and the runs go on while it is.
  const restarted = fault === 'restart-api-server' && controlPlane.restartApiServer();
  if (!restarted) await sandbox.kill(fault === 'kill-worker' ? 'worker' : 'server');
  outage.resolve();
  await restarted;
}

/** Runs these side by side and checks each. If they share an outage, it strikes once all are held at their places. */
export async function playRound(lab: Lab, entries: Entry[]): Promise<Result[]> {
  const outage: Outage = Promise.withResolvers();
  const fault = entries[0].shot?.fault ?? '';
  const each = <From, To>(all: From[], work: (one: From) => Promise<To>) => pMap(all, work, { concurrency: AT_ONCE });
  let finished: Awaited<ReturnType<typeof finish>>[];
  if (OUTAGES.includes(fault)) {
    const held = await each(entries, async (entry) => {
      const started = await start(lab, entry, outage);
      return untilHeld(started).then(() => started);
    });
    await strike(lab, fault, outage);
    finished = await Promise.all(held.map((started) => finish(lab, started)));
  } else {
    finished = await each(entries, async (entry) => finish(lab, await start(lab, entry, outage)));
  }

  await lab.collectGarbage();
  const writes = accepted(lab.readAudit());
  return each(finished, async ({ entry, scene, injector, user, reported, receipt, atReceipt }) => {
    const own = writes.filter(({ impersonatedUser }) => impersonatedUser?.username === user);
    const evidence = { scene, writes, own, receipt, atReceipt, final: await look(lab.cluster, objectsOf(scene)) };
    const violations = [...reported, ...violationsIn(evidence), ...((await scene.verify?.(receipt)) ?? [])];
    return { ...entry, fired: injector.fired, counts: injector.counts, evidence, violations };
  });
}

/** One undisturbed run of each target, which shows the kinds of request that it makes. */
export const rehearse = (lab: Lab, targets = Object.keys(SCENES) as TargetName[]) =>
  playRound(
    lab,
    targets.map((target) => ({ target })),
  );
