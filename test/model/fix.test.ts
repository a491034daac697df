import { globSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { INTEGRATIONS } from '../../src/integrations/index.ts';
import { addClusterToFixes, fixFor, fixWithCommand } from '../../src/model/fix.ts';
import { fixFromTemplate } from '../../src/planning/knowledge/fix-template.ts';
import { offlineCluster } from '../../src/planning/offline/objects.ts';
import { plan } from '../planning/operators.ts';

const own = { context: 'my cluster' };
const worker = { ...own, profile: 'edge' };
const item = { name: 'db', namespace: 'shop' };
const CLUSTER_COMMAND =
  /kubectl (annotate|apply|cordon|create|delete|describe|drain|edit|get|label|logs|patch|replace|rollout|scale)\b|winddown (destroy|why) /;

it('adds the cluster once, whatever the wording, and leaves no trace in JSON', () => {
  const deep = { cause: 'unknown', message: 'a', ...fixWithCommand('Look (twice), then', 'kubectl', 'get pods.') };
  const blocker = { cause: 'unknown', message: 'b', fix: 'Wait.', because: [deep] };
  expect(JSON.stringify(deep)).toBe('{"cause":"unknown","message":"a","fix":"Look (twice), then: kubectl get pods."}');
  addClusterToFixes([blocker], own);
  addClusterToFixes([blocker], own);
  expect([blocker.fix, deep.fix]).toEqual(['Wait.', "Look (twice), then: kubectl get pods. --context='my cluster'"]);
});

it("names a worker's profile, and never its context", () => {
  expect(fixFor(fixWithCommand('', 'winddown', 'destroy pods/db'), worker)).toBe(
    'winddown destroy pods/db --profile=edge',
  );
  expect(fixFor(fixWithCommand('', 'kubectl', 'get pods'), worker)).toBe('kubectl get pods');
});

it.each([
  'winddown destroy namespace shop',
  'To see why it fails: winddown why pods/db -n shop',
  'Note: it may be busy. To see: kubectl get pods',
  `If it should go: kubectl patch clusters/db --type merge -p '{"spec": {"policy": "Delete"}}'`,
  'kubectl annotate postgresql/orders delete-date=$(date -u +%F)',
])("adds the context to an integration's fix: %s", (fix) => {
  expect(fixFor(fixFromTemplate(fix, item), own)).toBe(`${fix} --context='my cluster'`);
});

it("quotes an odd name in an integration's fix", () => {
  const fix = fixFromTemplate('If it can go: kubectl delete roles/{name}', { ...item, name: "it's: kubectl get; x." });
  expect(fixFor(fix, own)).toBe(
    `If it can go: kubectl delete roles/'it'\\''s: kubectl get; x.' --context='my cluster'`,
  );
});

it.each([
  'winddown approve run-1 --digest abc',
  'Check the target with winddown plan.',
  'winddown why KIND/NAME tells what holds it.',
  'First: kubectl delete pods/db, then run this again',
  'kubectl get pods | grep db',
  'kubectl exec db -- psql',
  'kubectl get pods --context other',
])("adds nothing to an integration's fix: %s", (fix) => {
  expect(fixFor(fixFromTemplate(fix, item), own)).toBe(fix);
});

it('names the cluster in every command that a built-in integration suggests', () => {
  const commands = INTEGRATIONS.flatMap(({ protects = [], finalizers = [] }) => [
    ...protects.map(({ fix }) => fix),
    ...finalizers.map(({ advice }) => advice),
  ]).filter((text) => CLUSTER_COMMAND.test(text));
  expect(commands.length).toBeGreaterThan(10);
  expect(commands.filter((text) => !fixFor(fixFromTemplate(text, item), own).includes('--context='))).toEqual([]);
});

/** Text that looks like a command for a cluster, but needs no cluster added. */
const EXEMPT = [
  // These name a run.
  /winddown why \$\{run\}/,
  // These name their cluster themselves.
  /winddown destroy eks \$\{name\} --region /,
  / --context=\$\{quote\(arn\)\}/,
  // These describe what to do, and cannot be pasted.
  /winddown why KIND\/NAME/,
  /then kubectl create --dry-run=server/,
  // This is an Event, which is read on the cluster itself.
  /To try again: kubectl annotate/,
];

it('builds every other suggested command with a helper that adds the cluster', () => {
  const files = globSync('src/**/*.ts').filter((file) => !/^src\/cli\/|\/integration\.ts$/.test(file));
  expect(files.length).toBeGreaterThan(100);
  const spelledOut = files.flatMap((file) =>
    readFileSync(file, 'utf8')
      .split('\n')
      .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line) && CLUSTER_COMMAND.test(line))
      .filter((line) => !EXEMPT.some((pattern) => pattern.test(line)))
      .map((line) => `${file}: ${line.trim()}`),
  );
  expect(spelledOut).toEqual([]);
});

it('names the context in the refusal of a plan', async () => {
  const tenant = { apiVersion: 'capsule.clastix.io/v1beta2', kind: 'Tenant', metadata: { name: 'solar' } };
  const kube = offlineCluster([{ ...tenant, spec: { preventDeletion: true } }]);
  Object.assign(kube.connection.config, { paths: ['config'], ...own });
  await expect(plan([tenant], [], {}, kube)).rejects.toMatchObject({
    blockers: [{ fix: expect.stringMatching(/^kubectl patch .* --context='my cluster'$/) }],
  });
});
