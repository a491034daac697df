// A second command for the target of an open run, which says something that the first did not.
import { ConflictError, type Request, type RunHandle, type Snapshot } from '../../src/client.ts';
import { KEEP } from '../support/builders.ts';
import { undecide } from './races.ts';
import type { Entry, Stage } from './round.ts';
import { TARGET_SCENES, type TargetName } from './scenes/index.ts';
import { type Stall, startStalled, unstick } from './stall.ts';
import { waitOrGiveUp } from './waiting.ts';

export interface Join {
  target: TargetName;
  change: keyof typeof CHANGES;
  stall: Stall;
}

/** Sends the second command, and returns the run that the checker is to judge. */
type Change = (stage: Stage, first: RunHandle) => Promise<RunHandle>;

/** Long enough for a second's grace on a busy machine, and far shorter than the settings that are replaced. */
const TAKES_EFFECT_MS = 60_000;

const repeat = ({ client, scene }: Stage, changes: Partial<Request>) =>
  client.destroy({ ...scene.request, autoApprove: true, ...changes });

/** Undefined if the command is refused as a conflict, which must say how to go on. */
function repeatUnlessConflict(stage: Stage, changes: Partial<Request>): Promise<RunHandle | undefined> {
  return repeat(stage, changes).catch((error) => {
    if (!(error instanceof ConflictError)) throw error;
    if (!error.message.includes('cancel')) stage.report(`the conflict does not name cancel: ${error.message}`);
    return undefined;
  });
}

async function expectEffect({ report }: Stage, run: RunHandle, option: string, until: (now: Snapshot) => boolean) {
  const status = await waitOrGiveUp(run, until, AbortSignal.timeout(TAKES_EFFECT_MS));
  if (!until(status)) report(`${option} had no effect, and the run is ${status.phase}`);
}

const CHANGES = {
  async marker(stage, first) {
    const { scene } = stage;
    const { target } = scene.request;
    const objects = target.objects.map((object) =>
      object.name === scene.victim.metadata.name ? { ...object, annotations: KEEP } : object,
    );
    scene.doomed = scene.doomed.filter((object) => object !== scene.victim);
    scene.survivors.push(scene.victim);
    const changes = { target: { ...target, objects } };
    const joined = await repeatUnlessConflict(stage, changes);
    if (joined) return joined;
    await first.cancel();
    const second = await repeat(stage, changes);
    await waitOrGiveUp(second, ({ phase }) => phase !== 'planning');
    return second;
  },

  async hold(stage, first) {
    const joined = await repeatUnlessConflict(stage, { hold: '30m' });
    if (!joined) {
      if ((await first.snapshot()).phase === 'awaiting-approval') await first.approve();
      return first;
    }
    await expectEffect(stage, joined, '--hold', ({ phase }) => phase === 'holding');
    stage.scene.phases = ['cancelled'];
    undecide(stage.scene, stage.scene.doomed);
    await joined.cancel();
    return joined;
  },

  async 'grace-period'(stage) {
    const joined = await repeat(stage, { gracePeriod: '1s' });
    await expectEffect(stage, joined, '--grace-period', ({ phase }) => phase === 'blocked');
    return joined;
  },

  async 'give-up-after'(stage) {
    const joined = await repeat(stage, { gracePeriod: '1s', giveUpAfter: '2s' });
    await expectEffect(stage, joined, '--give-up-after', ({ blockers }) => blockers[0]?.cause === 'gave-up');
    stage.scene.phases = ['failed'];
    undecide(stage.scene, stage.scene.doomed);
    return joined;
  },

  /** The request is the same, but the plan that it approves is no longer the one that the run first made. */
  async 'stale-plan'(stage) {
    await stage.cluster.remove(stage.scene.victim);
    return repeat(stage, {});
  },
} satisfies Record<string, Change>;

const STALLS: Record<Join['change'], Stall[]> = {
  marker: ['unapproved', 'waiting', 'blocked'],
  hold: ['unapproved', 'waiting', 'blocked'],
  'grace-period': ['unapproved', 'waiting'],
  'give-up-after': ['unapproved', 'waiting', 'blocked'],
  'stale-plan': ['unapproved'],
};

/** Each change in each state for each target. Only manifests can carry a marker. */
export const JOINS = Object.keys(TARGET_SCENES).flatMap((target) =>
  Object.entries(STALLS)
    .filter(([change]) => change !== 'marker' || target === 'manifests')
    .flatMap(([change, stalls]) => stalls.map((stall) => ({ target, change, stall }) as Join)),
);

export const entryForJoin = ({ target, change, stall }: Join): Entry => ({
  target,
  async begin(stage) {
    const { cluster, client, scene } = stage;
    const run = await CHANGES[change](stage, await startStalled(cluster, client, scene, stall));
    await unstick(cluster, scene);
    return run;
  },
});
