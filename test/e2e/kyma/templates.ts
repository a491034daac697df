import { expect, it } from 'vitest';
import type { Cluster } from '../../support/cluster.ts';
import type { RootTests } from '../../support/roots.ts';
import { DECLARATIVE, fleet, MANDATORY } from './fleet.ts';

const warden = { name: 'example.com/warden', version: '1.0.0' };

/** A ModuleTemplate as the root. These run on the CRDs of 2024 and on the current ones. */
export function templateTests(cluster: Cluster, t: RootTests) {
  it.concurrent('an old template uninstalls only its own version', async () => {
    const f = await fleet(cluster);
    const root = await f.template({ component: warden });
    const slow = await f.manifest('a', { finalizers: [DECLARATIVE] });
    const others = await Promise.all([
      f.manifest('b', { version: '1.1.0' }),
      f.manifest('a', { module: 'other' }),
      f.manifest('c', { labels: { [MANDATORY]: 'false' } }),
    ]);
    await expect(t.plan(f.request('warden-1'))).rejects.toThrow(
      /would also uninstall other versions: Manifest \S+b-warden/,
    );

    const run = await t.start(f.request('warden-1', { takeOver: true }));
    await t.untilTerminating(slow);
    expect(await t.finalizersOf(root)).toEqual([MANDATORY]);
    const upgraded = await f.manifest('d', { version: '1.1.0' });
    await t.setFinalizers(slow, []);

    expect((await run.wait()).phase).toBe('succeeded');
    await t.expectGone(root, slow);
    await t.expectAlive(upgraded, ...others);
  });

  it.concurrent("reads both of OCM's descriptor schemas, and refuses a template without a component name", async () => {
    const f = await fleet(cluster);
    await f.manifest('a');
    const root = await f.template({ component: { ...warden, name: '' } });
    await expect(t.plan(f.request('warden-1'))).rejects.toThrow(/ModuleTemplate \S+warden-1 gives no component name/);
    await cluster.patch(root, { spec: { descriptor: { component: null, metadata: warden } } });
    expect((await t.plan(f.request('warden-1'))).notes).toContain(
      'Uninstalls example.com/warden 1.0.0 from 1 cluster.',
    );
  });

  it.concurrent('refuses a template that is not mandatory, but frees one that is stranded', async () => {
    const f = await fleet(cluster);
    const manifest = await f.manifest('a');
    const root = await f.root('ModuleTemplate', 'warden-1', { descriptor: { component: warden } });
    const request = f.request('moduletemplate/warden-1', { takeOver: true });
    await expect(t.plan(request)).rejects.toThrow('is not a mandatory module');

    await cluster.remove(root);
    await t.run(request);
    await t.expectGone(root);
    await t.expectAlive(manifest);
  });
}
