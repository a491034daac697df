import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { load, loadAll } from 'js-yaml';
import { expect, it } from 'vitest';
import { NOTIFICATION_EVENTS } from '../../src/model/notification.ts';
import { GRANTABLE_OVERRIDES } from '../../src/model/policy.ts';
import { DESCRIPTORS } from '../../src/targets/index.ts';
import type { KubeObject } from '../support/cluster.ts';
import { findProgram } from '../support/programs.ts';

const CHART = fileURLToPath(new URL('../../charts/winddown', import.meta.url));
const read = (file: string) => load(readFileSync(`${CHART}/${file}`, 'utf8')) as KubeObject;

const secret = { secretName: 'credentials', key: 'key' };
const previews = { kinds: [{ kind: 'namespaces', expiry: true, names: ['preview-*'] }] };

async function render(values: object, ...flags: string[]) {
  const args = ['template', 'winddown', CHART, '-f', '-', ...flags];
  const rendering = promisify(execFile)(await findProgram('helm', console.error), args, { env: {} });
  const all = { image: { repository: 'winddown' }, temporal: { address: 'temporal:7233' }, ...values };
  rendering.child.stdin.end(JSON.stringify(all));
  const objects = loadAll((await rendering).stdout) as KubeObject[];
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

it('deploys only workers by default, with the image of this version', async () => {
  const objects = await render({});
  const kinds = ['ClusterRole', 'ClusterRoleBinding', 'ConfigMap', 'Deployment', 'ServiceAccount'];
  expect(Object.keys(objects).sort()).toEqual(kinds.map((kind) => `${kind}/winddown-worker`));
  const { version } = read('../../package.json');
  expect(objects['Deployment/winddown-worker'].spec.template.spec.containers[0].image).toBe(`winddown:${version}`);
  expect(read('Chart.yaml').version).toBe(version);
});

it("keeps users' values as text", async () => {
  const text = 'a: "b"\n---\nkind: Secret\n# {{ fail "x" }} <no value> $(HOME) \\ é';
  const map = { [text]: text, number: '1e3', truth: 'no' };
  const receivers = [{ url: `https://example.com/${text}` }];
  const kinds = [{ kind: 'namespaces', expiry: true, names: [text], options: { reason: text } }];
  const objects = await render(
    {
      temporal: { address: 'temporal:7233', namespace: text },
      profiles: { clouds: { true: { env: { VALUE: text } } } },
      notifications: { receivers },
      worker: { podLabels: map, podAnnotations: map, nodeSelector: map, serviceAccountAnnotations: map },
      controller: { kinds },
      alerts: { enabled: true, labels: map },
    },
    '--namespace=123',
  );
  expect(Object.keys(objects).filter((name) => name.startsWith('Secret'))).toEqual([]);
  const { metadata, spec } = objects['Deployment/winddown-worker'];
  expect(metadata.namespace).toBe('123');
  expect(spec.template).toMatchObject({ metadata: { labels: map, annotations: map }, spec: { nodeSelector: map } });
  const forKubelet = text.split('$').join('$$');
  expect(spec.template.spec.containers[0].env).toContainEqual({ name: 'TEMPORAL_NAMESPACE', value: forKubelet });
  expect(objects['ServiceAccount/winddown-worker'].metadata.annotations).toEqual(map);
  const config = load(objects['ConfigMap/winddown-worker'].data['worker.yaml']);
  expect(config).toEqual({ clusters: {}, clouds: { true: { env: { VALUE: text } } }, notify: receivers });
  expect(load(objects['ConfigMap/winddown-controller'].data['kinds.yaml'])).toEqual({ kinds, minNotice: '1h' });
  const rule = objects['PrometheusRule/winddown-alerts'];
  expect([rule.metadata.labels, rule.spec]).toEqual([expect.objectContaining(map), read('files/alerts.yaml')]);
});

it('replaces the Pods of only the component whose config has changed', async () => {
  const [before, after] = await Promise.all(
    ['1h', '2h'].map((minNotice) => render({ controller: { ...previews, minNotice } })),
  );
  expect(after['Deployment/winddown-worker']).toEqual(before['Deployment/winddown-worker']);
  expect(after['Deployment/winddown-controller']).not.toEqual(before['Deployment/winddown-controller']);
});

it('knows every override, event and watchable target of the program', async () => {
  const watchable = DESCRIPTORS.filter(({ controller }) => controller);
  const objects = await render({
    api: { tokens: [{ name: 'team', token: secret, overrides: GRANTABLE_OVERRIDES }] },
    notifications: { receivers: [{ url: secret, events: NOTIFICATION_EVENTS }] },
    controller: {
      kinds: watchable.map(({ type, controller }) => ({
        target: type,
        ...Object.fromEntries(controller.options.map((option) => [option, true])),
      })),
    },
  });
  const { rules } = objects['ClusterRole/winddown-controller'];
  const watched = rules.filter(({ verbs }) => verbs.includes('watch'));
  for (const { group, kinds } of watchable.map(({ controller }) => controller.roots)) {
    const plurals = kinds.map((kind) => expect.stringMatching(`^${kind.toLowerCase()}e?s$`));
    expect(watched.flatMap((rule) => (rule.apiGroups[0] === group ? rule.resources : []))).toEqual(plurals);
  }
  expect(rules.flatMap(({ verbs }) => verbs)).not.toContain('delete');
});

it.for([
  [{ image: {} }, 'Set image.repository'],
  [{ temporal: {} }, 'Set temporal.address'],
  [{ worker: { rbac: { namespace: ['shop'] } } }, "'namespace' not allowed"],
  [{ profiles: { clusters: { staging: {} } } }, "missing property 'kubeconfig'"],
  [{ api: { tokens: [{ name: 'team', token: 'in-plain-text' }] } }, '/api/tokens/0/token'],
  [{ undo: { key: secret } }, 'either a claimName or a bucket'],
  [{ controller: { kinds: [{ kind: 'namespaces', expiry: true }] } }, "missing property 'names'"],
  [{ controller: { kinds: [{ kind: 'deployments', finalizer: 'example.com/a' }] } }, '/controller/kinds/0/kind'],
] as const)('refuses the values %j', async ([values, message]) => {
  await expect(render(values)).rejects.toThrow(message);
});

it('does not silently leave out the admission policy on a cluster that is too old for it', async () => {
  const old = '--kube-version=1.29.5-eks-1';
  await expect(render({ controller: previews }, old)).rejects.toThrow('needs Kubernetes 1.30');
  const objects = await render({ controller: previews, admissionPolicy: { enabled: false } }, old);
  expect(Object.keys(objects)).toContain('Deployment/winddown-controller');
});
