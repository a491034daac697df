import { afterAll, describe, expect, it } from 'vitest';
import { ConflictError, Winddown } from '../../../src/client.ts';
import { kind } from '../../support/builders.ts';
import { client, cluster, controlPlane, unique, user } from '../../support/e2e.ts';
import { startTemporal } from '../../support/temporal.ts';

const temporal = await startTemporal();
afterAll(() => temporal.stop());
await temporal.startWorker({ KUBECONFIG: controlPlane.kubeconfig });
const env = { ...user.env, ...temporal.env };

/** One object of a new kind, and every way to name it. */
async function customObject(scope: 'Namespaced' | 'Cluster', namespace?: string) {
  const singular = unique('gizmo').replace('-', '');
  const [group, Kind, short] = [`${singular}.example.com`, singular.replace('g', 'G'), singular.replace('izmo', '')];
  await cluster.installCrd({ group, kind: Kind, scope, shortNames: [short] });
  const object = await cluster.create(kind(`${group}/v1`, Kind)('a', { namespace }));
  const spellings = [singular, Kind, short, `${singular}s.${group}`, `${singular}s.v1.${group}`];
  return { object, refs: spellings.map((spelling) => `${spelling}/a`) };
}

const naming = (ref: string, namespace: string) => ({ target: { type: 'objects' as const, namespace, refs: [ref] } });

describe.concurrent.for([
  ['the embedded engine', client],
  ['a shared Temporal', new Winddown({ env })],
  ["a worker's own cluster", new Winddown({ env, ignoreKubeconfig: true })],
])('on %s', ([, winddown]) => {
  it('every spelling of a custom kind takes one lock, and has one digest', async () => {
    const namespace = await cluster.namespace();
    const { object, refs } = await customObject('Namespaced', namespace);
    const [first, ...others] = refs.map((ref) => naming(ref, namespace));
    const run = await winddown.destroy(first);

    for (const request of others) {
      await expect(winddown.destroy({ ...request, cascade: 'orphan' })).rejects.toThrow(ConflictError);
      expect(await winddown.destroy(request)).toMatchObject({ name: run.name, joined: true });
    }
    await run.approve((await client.plan(others.at(-1))).digest);

    expect((await run.wait()).phase).toBe('succeeded');
    expect(await cluster.exists(object)).toBe(false);
  });

  it('an object outside namespaces takes one lock from any of them', async () => {
    const { refs } = await customObject('Cluster');
    const run = await winddown.destroy(naming(refs[0], 'default'));

    expect(await winddown.destroy(naming(refs[0], 'other'))).toMatchObject({ name: run.name, joined: true });
    await run.cancel();
  });
});
