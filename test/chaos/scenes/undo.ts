import { isDeepStrictEqual } from 'node:util';
import * as build from '../../support/builders.ts';
import { type KubeObject, unique } from '../../support/cluster.ts';
import type { Lab } from '../lab.ts';
import { PATIENCE_MS, waitOrGiveUp } from '../waiting.ts';
import { appWithOthers, createAll, templates } from './app.ts';
import type { Scene } from './scene.ts';

const undisturbed = (lab: Lab) => lab.clientFor(unique('undisturbed'), () => {});
const finished = (run) => waitOrGiveUp(run, () => false, AbortSignal.timeout(PATIENCE_MS));

async function savedApp({ cluster }: Lab) {
  const namespace = await cluster.namespace();
  const metadata = { namespace, labels: { part: 'shop' } };
  const notes = build.configMap('notes', { ...metadata, body: { data: { text: namespace } } });
  const [saved, ...written] = await createAll(cluster, [notes, ...templates(metadata)]);
  const scene = await appWithOthers(cluster, written);
  const request = { target: { type: 'selector', namespace, selector: 'part=shop' }, undoFor: '1h' };
  return { scene: { ...scene, doomed: [...scene.doomed, saved], request }, originals: [saved, ...written] };
}

const contentOf = ({ spec, data, metadata: { labels, finalizers } }: KubeObject) => ({
  spec,
  data,
  labels,
  finalizers,
});

async function notRestored({ cluster }: Lab, originals: KubeObject[]): Promise<string[]> {
  const live = await Promise.all(originals.map(cluster.get));
  return originals.flatMap((object, at) => {
    const now = live[at];
    const isBack = now && !now.metadata.deletionTimestamp && isDeepStrictEqual(contentOf(now), contentOf(object));
    return isBack ? [] : `undo: ${object.kind} ${object.metadata.name} is not back as it was`;
  });
}

/** The fault hits a destroy with an undo period. Whatever that run deleted must come back in an undisturbed undo. */
export async function undoable(lab: Lab): Promise<Scene> {
  const { scene, originals } = await savedApp(lab);
  return {
    ...scene,
    async verify({ run, objects }) {
      const deleted = objects.filter(({ outcome }) => outcome === 'deleted' || outcome === 'terminating');
      if (deleted.length === 0) return [];
      const { phase, blockers } = await finished(await undisturbed(lab).undo(run, { autoApprove: true }));
      if (phase !== 'succeeded') return [`undo: the undo is ${phase}: ${blockers.map(({ message }) => message)}`];
      return notRestored(
        lab,
        originals.filter(({ metadata }) => deleted.some(({ uid }) => uid === metadata.uid)),
      );
    },
  };
}

/** The fault hits the undo of an undisturbed destroy. It may delete nothing. */
export async function undo(lab: Lab): Promise<Scene> {
  const { scene, originals } = await savedApp(lab);
  const client = undisturbed(lab);
  const { run } = await finished(await client.destroy({ ...scene.request, autoApprove: true }));
  return {
    ...scene,
    request: await client.undoRequest(run),
    doomed: [],
    order: [],
    verify: async ({ phase }) => (phase === 'succeeded' ? notRestored(lab, originals) : []),
  };
}
