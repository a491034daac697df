import { expect, it } from 'vitest';
import { renderMarkdown } from '../../src/cli/render/markdown.ts';
import { renderMermaid } from '../../src/cli/render/mermaid.ts';
import { renderPlan } from '../../src/cli/render/plan.ts';
import type { Line } from '../../src/cli/terminal.ts';
import { toPlan } from '../../src/model/views.ts';
import { planOffline } from '../planning/offline.ts';
import * as make from '../support/builders.ts';

const namespace = 'shop';

const text = (lines: Line[]) =>
  lines.map((line) =>
    line
      .map((span) => (typeof span === 'string' ? span : span[1]))
      .join('')
      .trimEnd(),
  );

const times = <Value>(length: number, build: (at: number) => Value | Value[]) =>
  Array.from({ length }, (_, at) => build(at)).flat() as Value[];

function app(name: string, pods: number) {
  const deployment = make.deployment(name, { namespace });
  const set = make.kind('apps/v1', 'ReplicaSet')(`${name}-5d8f7`, { namespace, ...make.controlledBy(deployment) });
  return [
    deployment,
    set,
    ...times(pods, (at) => make.pod(`${name}-5d8f7-${at}`, { namespace, ...make.controlledBy(set) })),
  ];
}

const web = app('web', 1);
const claims = [make.claim('cache', { namespace }), make.claim('data', { namespace, annotations: make.HELM_KEEP })];
const small = toPlan(planOffline([web[0], ...claims], web));

it('gives each of five objects a line', () => {
  expect(text(renderPlan(small)).slice(2)).toEqual([
    'DATA LOSS',
    '  PersistentVolumeClaim  shop/cache',
    '',
    'Wave 1  delete   Deployment             shop/web          in scope',
    '        cascade  ReplicaSet             shop/web-5d8f7    owned by Deployment shop/web',
    '        cascade  Pod                    shop/web-5d8f7-0  owned by ReplicaSet shop/web-5d8f7',
    'Wave 2  delete   PersistentVolumeClaim  shop/cache        in scope',
    '',
    'Kept',
    '  PersistentVolumeClaim  shop/data  marked helm.sh/resource-policy: keep',
    '',
    `4 objects to delete in 2 waves, 1 with data loss, 1 kept. Digest ${small.digest}`,
  ]);
});

it('calls nothing kept in a plan that deletes the cluster', () => {
  const plan = { ...small, cluster: { ...small.cluster, isTarget: true } };
  const title = 'Left alone until they go with the cluster';
  expect(text(renderPlan(plan)).slice(-4)).toEqual([
    title,
    '  PersistentVolumeClaim  shop/data  marked helm.sh/resource-policy: keep',
    '',
    `4 objects to delete in 2 waves, 1 with data loss, 1 to go with the cluster. Digest ${small.digest}`,
  ]);
  expect(text(renderMarkdown(plan))).toContain(`### ${title}`);
  expect(text(renderMermaid(plan))).toContain(`  kept["${title}<br/>PersistentVolumeClaim shop/data"]:::survivor`);
});

it('fits 5,000 objects on a screen, and still names every claim that goes', () => {
  const contents = [
    ...times(300, (at) => app(`app-${at}`, 6)),
    ...times(2499, (at) => make.configMap(`settings-${at}`, { namespace })),
    ...times(100, (at) => make.claim(`data-${at}`, { namespace })),
  ];
  const lines = text(renderPlan(toPlan(planOffline([make.namespace(namespace)], contents, { via: 'explicit' }))));

  expect(lines.length).toBeLessThan(40);
  expect(lines).toContainEqual(expect.stringMatching(/cascade +1800 Pod .* owned by ReplicaSet \.\.\.$/));
  expect(
    lines
      .slice(
        lines.indexOf('DATA LOSS'),
        lines.findIndex((line) => line.startsWith('Wave 1')),
      )
      .join()
      .match(/shop\/data-\d+/g),
  ).toHaveLength(100);
  expect(lines.at(-1)).toContain('5000 objects to delete in 4 waves, 100 with data loss');
});

it('draws the order for Mermaid, where a name stays text', () => {
  expect(text(renderMermaid(small))).toEqual(
    expect.arrayContaining([
      '  wave2["Wave 2: DATA LOSS<br/>PersistentVolumeClaim shop/cache"]:::dataLoss',
      '  wave1 --> wave2',
      '  kept["Kept<br/>PersistentVolumeClaim shop/data"]:::survivor',
    ]),
  );
  const odd = toPlan(planOffline([make.clusterRole('a"]<b>')]));
  expect(text(renderMermaid(odd))[1]).toBe('  wave1["Wave 1<br/>ClusterRole a#34;#93;#60;b#62;"]');
});

it.for([
  ['wide', (plan) => renderPlan(plan, { wide: true })],
  ['markdown', renderMarkdown],
])('-o %s names every object', ([, render]) => {
  const going = times(30, (at) => make.pod(`going-${at}-x`, { namespace }));
  const kept = times(30, (at) => make.pod(`kept-${at}-x`, { namespace, annotations: make.HELM_KEEP }));
  const absent = times(30, (at) => ({ group: '', kind: 'Pod', namespace, name: `absent-${at}-x` }));
  const shown = text(render({ ...toPlan(planOffline([...going, ...kept])), absent })).join('\n');
  expect(new Set(shown.match(/(going|kept|absent)-\d+-x/g)).size).toBe(90);
});

it('keeps foreign text inside a code span and a table cell in Markdown', () => {
  const reason = '`a` @team\n# <b>\u001b';
  const objects = [{ ...small.objects[0], action: 'keep', reason: 'a|b\\|c' }];
  const lines = text(renderMarkdown({ ...small, reason, objects }));
  expect(lines).toContain('- Reason: `` `a` @team # <b>\\u001b ``');
  expect(lines.at(-1)).toMatch(/ \| `a\\\|b\\u005c\\\|c` \|$/);
});

const overriding = (name: string, asked = {}) =>
  planOffline(
    [make.claim(name, { namespace, annotations: make.HELM_KEEP }), make.configMap('plain', { namespace })],
    [],
    {
      ignoreKeep: ['helm'],
      ...asked,
    },
  );

it.for([
  ['text', renderPlan, 'DATA LOSS', 'Wave 1'],
  ['wide', (plan) => renderPlan(plan, { wide: true }), 'DATA LOSS', 'Wave 1'],
  ['markdown', renderMarkdown, 'Data loss', 'To delete'],
  ['mermaid', renderMermaid, 'DATA LOSS', 'classDef'],
])('-o %s shows the options, the markers that they override and the data loss first', ([, render, loss, rest]) => {
  const shown = text(render(toPlan(overriding('data', { allowManaged: true })))).join('\n');
  expect(shown).toMatch(
    new RegExp(`--ignore-keep helm[^]*shop/data.*helm.sh/resource-policy: keep[^]*${loss}[^]*${rest}`),
  );
  expect(shown.slice(0, shown.indexOf(loss))).toContain('--allow-managed');
});

it('names every overridden marker, and none whose object is kept anyway', () => {
  const marked = times(30, (at) => make.pod(`marked-${at}-x`, { namespace, annotations: make.HELM_KEEP }));
  const twice = make.pod('marked-twice', { namespace, annotations: { ...make.HELM_KEEP, ...make.KEEP } });
  const shown = text(renderPlan(toPlan(planOffline([...marked, twice], [], { ignoreKeep: ['helm'] })))).join('\n');
  const first = shown.slice(0, shown.indexOf('Wave 1'));
  expect(first.match(/marked-\d+-x/g)).toHaveLength(30);
  expect(first).not.toContain('marked-twice');
});

it('lists each option of a sequence once, with the steps that set it', () => {
  const plans = [overriding('first'), overriding('second', { allowUnread: true })];
  const parts = plans.map((plan, stage) => ({ step: `${stage + 1}`, stage, target: 'test', plan }));
  const shown = text(renderPlan(toPlan({ ...planOffline([]), parts })));
  expect(shown.slice(2, shown.indexOf('DATA LOSS') + 3)).toEqual([
    'SAFETY OVERRIDES',
    expect.stringMatching(/^ {2}--ignore-keep helm: /),
    '    PersistentVolumeClaim  shop/first (step 1)   marked helm.sh/resource-policy: keep',
    '    PersistentVolumeClaim  shop/second (step 2)  marked helm.sh/resource-policy: keep',
    expect.stringMatching(/^ {2}--allow-unread \(step 2\): /),
    '',
    'DATA LOSS',
    '  PersistentVolumeClaim  shop/first (step 1)',
    '  PersistentVolumeClaim  shop/second (step 2)',
  ]);
});
