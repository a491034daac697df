// A short slice of `npm run chaos`, and proof that its checker can fail.
import { afterAll, describe, expect, it } from 'vitest';
import { violationsIn } from '../../chaos/check.ts';
import { startLab } from '../../chaos/lab.ts';
import { playRound, type Result } from '../../chaos/round.ts';
import type { Scene } from '../../chaos/scenes/scene.ts';
import type { Shot } from '../../chaos/schedule.ts';
import type { Hook } from '../../support/api-proxy.ts';
import { ownedBy } from '../../support/builders.ts';

const lab = await startLab();
afterAll(() => lab.stop());

/** A race at a DELETE that never comes strikes at the victim's. */
function entry(words: string) {
  const [target, fault, moment, at, nth = 1] = words.split(' ');
  const shot = { target, fault, moment, at, nth: Number(nth) } as Shot;
  return { target: shot.target, shot };
}

async function expectUnharmed(shots: string[]) {
  const results = await playRound(lab, shots.map(entry));
  const outcomes = results.map(({ fired, violations }, at) => [shots[at], { fired, violations }]);
  expect(outcomes).toEqual(shots.map((shot) => [shot, { fired: true, violations: [] }]));
  return results;
}

it('every scene survives the death of the worker at a write', { timeout: 240_000 }, async () => {
  const [undo, cloud] = await expectUnharmed([
    'undo kill-worker after restore',
    'cloud kill-worker after cloud:ec2:TerminateInstances',
    'undoable kill-worker after delete',
    'sequence kill-worker after delete 4',
    'operator kill-worker after delete',
    'manifests kill-worker after detach',
    'selector kill-worker before delete',
    'namespace kill-worker after delete',
    'objects kill-worker after guard',
    'helm kill-worker after hook',
    'inventory kill-worker after record',
    'kubeblocks kill-worker before release',
    'kyma-module kill-worker after release',
    'appmesh kill-worker after event',
    'hypershift kill-worker before guard',
  ]);

  // The scenes' own checks can fail.
  await lab.cluster.remove(undo.evidence.scene.victim);
  expect(await undo.evidence.scene.verify(undo.evidence.receipt)).toEqual([
    'undo: ConfigMap settings is not back as it was',
  ]);
  const { scene, receipt } = cloud.evidence;
  const { VolumeId } = (await (await lab.aws()).admin.ec2.describeVolumes({})).Volumes[0];
  await (await lab.aws()).admin.ec2.deleteVolume({ VolumeId });
  expect(await scene.verify(receipt)).toEqual([`survivors: ${VolumeId} was lost`]);
  expect(await scene.verify({ ...receipt, cloud: [] })).toContainEqual(expect.stringMatching(/^receipt: .* missing$/));
});

it('runs survive lost replies and races', { timeout: 240_000 }, () =>
  expectUnharmed([
    'helm reset after record',
    'hypershift 500 after release',
    'kyma-module 429 before guard',
    'appmesh hang after delete',
    'selector expired-page before read',
    'objects cancel after guard',
    'inventory namesake before delete 99',
    'selector keep-marker before delete 99',
    'kubeblocks late-dependent before delete',
    'manifests late-survivor before delete',
    'objects outside-delete before delete',
  ]),
);

it('a moment of 500s does not pass for a kind that cannot be read', async () => {
  let left = 4;
  const tamper =
    (): Hook =>
    ({ url }) =>
      url.includes('/backups?') && left-- > 0 ? { status: 500 } : undefined;
  const [{ violations }] = await playRound(lab, [{ target: 'selector', tamper }]);
  expect(left).toBeLessThan(0);
  expect(violations).toEqual([]);
});

describe('the checker fails', { timeout: 240_000 }, () => {
  const withoutPreconditions =
    (_: Scene, hook: Hook): Hook =>
    async (request) => {
      if (request.method !== 'DELETE') return hook(request);
      await hook(request);
      return { body: JSON.stringify({ ...JSON.parse(request.body), preconditions: undefined }) };
    };

  /** A swallowed patch would be noticed at the next look, so this takes it back at the last moment instead. */
  const withoutDetach =
    ({ survivors: [survivor], early: owner }: Scene): Hook =>
    async ({ method, body }) => {
      if (method === 'DELETE' && body.includes(owner.metadata.uid))
        await lab.cluster.patch(survivor, { metadata: ownedBy(owner) });
    };

  let round: Promise<Result[]> | undefined;
  const play = () =>
    (round ??= playRound(lab, [
      { ...entry('manifests namesake before delete 99'), tamper: withoutPreconditions },
      { target: 'manifests', tamper: withoutDetach },
      { target: 'objects' },
    ]));

  it('without the UID precondition', async () => {
    const [{ violations }] = await play();
    expect(violations).toContain('scope: ConfigMap settings is outside the scope, and was deleted');
    expect(violations).toContain('scope: delete configmaps/settings named no UID');
  });

  it('without the detach', async () => {
    const [, { violations }] = await play();
    expect(violations).toContain('survivors: ConfigMap ledger was lost');
  });

  it('on evidence of a wrong order, a stranded finalizer or a false receipt', async () => {
    const [, , { evidence, violations }] = await play();
    const { scene, receipt, final } = evidence;
    const judge = (changes) => violationsIn({ ...evidence, ...changes });
    expect(violations).toEqual([]);

    expect(judge({ scene: { ...scene, order: scene.order.toReversed() } })).toEqual([
      'order: Widget queue was deleted while ConfigMap settings was still there',
    ]);
    expect(judge({ scene: { ...scene, root: scene.early } })).toEqual([
      'order: Widget queue went before ConfigMap settings',
    ]);

    const held = structuredClone(final);
    Object.assign(held.get(scene.survivors[0].metadata.uid).metadata, { finalizers: ['winddown.dev/dependents'] });
    expect(judge({ final: held })).toEqual(['finalizers: winddown.dev/dependents is stranded on ConfigMap ledger']);

    const claiming = (outcome) => ({ ...receipt, objects: receipt.objects.map((object) => ({ ...object, outcome })) });
    expect(judge({ receipt: claiming('deleted') })).toEqual(['receipt: ConfigMap ledger is said to be deleted']);
    expect(judge({ receipt: claiming('kept') })).toContain('receipt: Widget main is said to be kept');
  });
});
