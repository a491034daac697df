import { expect, it } from 'vitest';
import { toTimeline } from '../../src/history/timeline.ts';
import { renderLayout } from '../../src/web/layout.ts';
import { runPage } from '../../src/web/run-page.ts';
import { recorded } from '../history/recorded.ts';

const { receipt } = toTimeline(recorded('succeeded'));

const objectNamed = (name: string, more = {}) => ({
  ...{ group: '', kind: 'ConfigMap', namespace: 'shop', name, uid: name },
  ...{ action: 'delete', wave: 1, reason: 'named', outcome: 'pending', ...more },
});

function render(fields, { filter = {}, planDigest = 'abc' } = {}) {
  const status = { ...receipt, phase: 'awaiting-approval', digest: 'abc', objects: [], cloud: [], ...fields };
  const plan = { ...status, digest: planDigest, absent: [], steps: [] };
  return renderLayout(runPage({ status, plan, filter, denials: {} }));
}

const namesIn = (page: string) => Array.from(page.matchAll(/data-label="Name">([^<]*)/g), ([, name]) => name);

const objects = Array.from({ length: 10_000 }, (_, at) =>
  objectNamed(`object-${at}`, at >= 9500 ? { kind: 'PersistentVolumeClaim', dataLoss: true } : {}),
);

it('stays small with 10,000 objects, and still warns of data loss on a later page', () => {
  const page = render({ objects });
  expect(page.length).toBeLessThan(60_000);
  expect(namesIn(page)).toHaveLength(100);
  expect(page).toMatch(/Deleting these 500 destroys stored data[\s\S]+shop\/object-9500[\s\S]+Show all 500/);
});

it.for([
  [{ page: 2 }, 100, 'shop/object-100'],
  [{ page: 999 }, 100, 'shop/object-9900'],
  [{ show: 'with data loss', page: 5 }, 100, 'shop/object-9900'],
  [{ kind: 'PersistentVolumeClaim', search: 'OBJECT-951' }, 10, 'shop/object-9510'],
  [{ search: 'nothing' }, 0, undefined],
])('finds objects by %j', ([filter, length, first]) => {
  const names = namesIn(render({ objects }, { filter }));
  expect([names.length, names[0]]).toEqual([length, first]);
});

it('names a few overridden markers at the top, and finds the rest in the table', () => {
  const markers = objects.slice(5000).map((object) => ({ ...object, marker: 'helm.sh/resource-policy: keep' }));
  const overrides = [{ flag: '--ignore-keep helm', effect: 'Deletes marked objects.', markers }];
  const page = render({ objects, overrides }, { filter: { show: 'in spite of a marker' } });
  expect(page.length).toBeLessThan(70_000);
  expect(page).toMatch(/And 4990 more. <a href="[^"]+\?show=in\+spite\+of\+a\+marker#objects"/);
  expect(namesIn(page)[0]).toBe('shop/object-5000');
});

it('offers no approval if the run has planned again while the page was being read', () => {
  expect(render({})).toContain('name="digest" value="abc"');
  expect(render({}, { planDigest: 'newer' })).not.toContain('name="digest"');
});

it('offers the approval of late objects, and lists them first', () => {
  const blockers = [{ cause: 'late-approval', message: 'a claim has appeared', fix: '' }];
  const late = objectNamed('late', { late: true, dataLoss: true, wave: 2 });
  const page = render({ phase: 'blocked', blockers, objects: [objectNamed('planned'), late] });
  expect(page).toMatch(/Data loss[\s\S]+shop\/late[\s\S]+Appeared after the run began[\s\S]+name="digest" value="abc"/);
  expect(namesIn(page)).toEqual(['shop/late', 'shop/planned']);
});

it('shows the progress of a step in flight, and otherwise that of the whole run', () => {
  const fields = { objects, remaining: 9000, progress: [{ step: 'Delete', gone: 2116, total: 9500 }] };
  const barsIn = (phase: string) => render({ ...fields, phase }).match(/<progress [^>]+>/g);
  expect(barsIn('running')).toEqual(['<progress value="2116" max="9500">']);
  expect(barsIn('paused')).toEqual(['<progress value="1000" max="10000">']);
});

it('warns of a cloud resource with data, unless the run leaves it', () => {
  const bucket = { provider: 'aws', type: 'bucket', id: 'backups', evidence: 'tagged', stage: 'storage', data: true };
  expect(render({ cloud: [{ ...bucket, outcome: 'pending' }] })).toMatch(/id="data-loss"[\s\S]+<b>backups<\/b>/);
  expect(render({ cloud: [{ ...bucket, outcome: 'kept' }] })).not.toContain('id="data-loss"');
});

it('keeps every field and filter as text', () => {
  const tagsWith = (text: string) => {
    const name = { group: text, kind: text, namespace: text, name: text, step: text };
    const fields = {
      ...{ run: text, target: text, reason: text, requestedBy: text, notes: [text] },
      cluster: { name: text, server: text },
      blockers: [{ cause: text, message: text, fix: text, risk: text }],
      overrides: [{ flag: text, effect: text, markers: [{ ...name, marker: text }] }],
      objects: [objectNamed(text, { ...name, reason: text, dataLoss: true })],
      unread: [{ ...name, reason: text }],
      sequence: [{ step: text, target: text, run: text, phase: 'pending', blockers: [] }],
    };
    return render(fields, { filter: { kind: text, search: text } }).match(/<\/?\w+| [\w-]+="/g);
  };
  expect(tagsWith(`"'><img src="x" onerror="alert(1)"></title>`)).toEqual(tagsWith('plain'));
});

it('does not call an object kept while its cluster is still to be deleted', () => {
  const spared = [objectNamed('dns', { action: 'keep', outcome: 'kept' })];
  const stateWith = (fields) => /class="state [^"]+">([^<]+)/.exec(render({ objects: spared, ...fields }))[1];
  const cluster = { ...receipt.cluster, isTarget: true };
  expect(stateWith({})).toBe('kept');
  expect(stateWith({ cluster })).toBe('goes with the cluster');
  expect(stateWith({ cluster, phase: 'cancelled' })).toBe('kept');
});
