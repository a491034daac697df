import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { parseWhatIfFlags } from '../../src/cli/what-if-flags.ts';
import { plansIn } from '../../src/history/plans.ts';
import { UserIntegration } from '../../src/model/integration.ts';
import { explainPast } from '../../src/planning/explain/past.ts';
import { offlineCluster } from '../../src/planning/offline/objects.ts';
import { initialOutcomes, makePlanWithFacts } from '../../src/planning/plan.ts';
import { changesBetween } from '../../src/planning/recording/changes.ts';
import { recordPlannerInput } from '../../src/planning/recording/record.ts';
import { checkPlans } from '../../src/planning/recording/verdict.ts';
import { whatIf } from '../../src/planning/recording/what-if.ts';
import { replan } from '../../src/planning/replan/replan.ts';
import { Request } from '../../src/targets/request.ts';
import { NAMES, recorded } from '../history/recorded.ts';
import { pastOf, unpacked } from './past.ts';

const SECRET = 'hunter2';
const object = (apiVersion, kind, name, more = {}, annotations = {}) => ({
  apiVersion,
  kind,
  metadata: {
    name,
    namespace: 'shop',
    labels: { app: 'shop', token: SECRET },
    annotations: { note: SECRET, 'kubectl.kubernetes.io/last-applied-configuration': SECRET, ...annotations },
  },
  ...more,
});
const container = {
  name: 'main',
  command: ['run', SECRET],
  args: [SECRET],
  env: [
    { name: 'A', value: SECRET },
    { name: 'B', valueFrom: { secretKeyRef: { name: 'login', key: 'password' } } },
  ],
};
const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
const template = { metadata: { annotations: { note: SECRET } }, spec: { containers: [container], volumes } };
const objects = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } },
  object('apps/v1', 'Deployment', 'web', { spec: { template } }),
  object('apps/v1', 'StatefulSet', 'db', { spec: { volumeClaimTemplates: [{ metadata: { name: 'disk' } }] } }),
  object('v1', 'PersistentVolumeClaim', 'disk-db-0'),
  object('v1', 'PersistentVolumeClaim', 'data'),
  object('v1', 'Secret', 'login', { data: { password: SECRET }, stringData: { name: SECRET } }),
  object('v1', 'ConfigMap', 'settings', { data: { name: SECRET } }),
  object('v1', 'ConfigMap', 'marked', {}, { 'helm.sh/resource-policy': 'keep' }),
  object('example.com/v1', 'Database', 'orders', {
    spec: { tier: 'gold', login: { password: SECRET }, env: [{ value: SECRET }] },
  }),
];
const target = { type: 'selector', namespace: 'shop', selector: 'app=shop' };
const cluster = { id: 'id', server: 'server', name: 'test', namespace: 'default' };

// Every object comes with its body, so that only the allow-list stands between a secret and the history.
const clusterOf = (world) => offlineCluster(world, { bodyOf: (_, body) => body });
const plan = (options = {}, world = objects) =>
  makePlanWithFacts(Request.parse({ target, ...options }), {
    kube: clusterOf(world),
    cluster,
    checkPermissions: false,
  });

function exported(planned) {
  const input = unpacked(recordPlannerInput(planned));
  return [{ plan: JSON.parse(JSON.stringify(planned.plan)), input }];
}
const protecting = (when, kind = 'Database.example.com') =>
  UserIntegration.parse({ name: 'ours', protects: [{ objects: { kind, when }, because: 'is precious', fix: 'Ask.' }] });

it('records no secret, even where an integration declares that it reads one', async () => {
  const reads = [
    { field: 'spec.env.value' },
    { field: 'spec.login' },
    { annotation: 'kubectl.kubernetes.io/last-applied-configuration' },
  ];
  const past = exported(await plan({ integrations: [protecting(reads.map((place) => ({ ...place, equals: 'x' })))] }));
  expect(past[0].input.value.items.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['login', 'settings', 'web']),
  );
  expect(JSON.stringify(past[0].input)).not.toContain(SECRET);
  expect(checkPlans(past)).toMatchObject([{ verdict: 'same', doubts: [] }]);
});

it.for([{ keep: ['pvc'] }, { keep: ['deploy/web'] }, { deleteVolumes: true }, { ignoreKeep: ['helm'] }])(
  'answers for %j as a real plan does',
  async (flags) => {
    const planned = await plan();
    const { changes, doubts } = whatIf(exported(planned), flags, []);
    expect(changes).not.toEqual([]);
    expect(changes).toEqual(changesBetween(planned.plan, (await plan(flags)).plan));
    expect(doubts).toEqual([]);
  },
);

it('reports an object that the run treated otherwise than today', async () => {
  const past = exported(await plan());
  past[0].plan.objects.find(({ name }) => name === 'marked').action = 'delete';
  expect(checkPlans(past)).toMatchObject([
    { verdict: 'different', changes: [{ name: 'marked', after: { action: 'keep' } }] },
  ]);
});

it('records a re-plan', async () => {
  const first = (await plan()).plan;
  const world = [...objects, object('v1', 'ConfigMap', 'late')];
  const next = await replan(clusterOf(world), first, initialOutcomes(first), [], {});
  expect(next.changed).toBe(true);
  expect(checkPlans(exported(next.planned))).toMatchObject([{ verdict: 'same' }]);
});

it('answers for an integration only from what was recorded', async () => {
  const past = exported(await plan());
  expect(whatIf(past, {}, [protecting(undefined)]).refusals).toMatchObject([
    { message: expect.stringContaining('orders') },
  ]);
  expect(() => whatIf(past, {}, [protecting([{ field: 'spec.tier', equals: 'gold' }])])).toThrow(
    /field spec.tier of Database/,
  );
  expect(() => whatIf(past, {}, [{ name: 'ours', keepMarkers: [{ key: 'note' }] }])).toThrow(/did not record/);
  expect(whatIf(past, { keep: ['pcv'] }, []).doubts).toEqual([expect.stringContaining('--keep pcv')]);
});

it('records nothing if the plan depends on what may not be recorded', async () => {
  const data = [
    {
      objects: { kind: 'Database.example.com', when: [{ field: 'spec.env.value', equals: SECRET }] },
      where: 'outside',
      loses: 'its rows',
    },
  ];
  const past = exported(await plan({ integrations: [{ name: 'ours', data }] }));
  expect(checkPlans(past)).toMatchObject([{ verdict: 'incomplete' }]);
});

it('records nothing over the size limit, and says so', async () => {
  const past = exported(
    await plan(
      {},
      Array.from({ length: 1001 }, (_, at) => object('v1', 'ConfigMap', `c${at}`)),
    ),
  );
  expect(past[0].input).toEqual({ isReplan: false, omitted: 'too-large' });
  expect(() => whatIf(past, { keep: ['cm'] }, [])).toThrow('over the limit of 1000 objects');
});

it('reports a damaged recording', async () => {
  const past = exported(await plan());
  past[0].input.value.items = 7;
  expect(checkPlans(past)).toMatchObject([{ verdict: 'unreadable' }]);
});

/** How many plans each of these histories holds. */
const WITH_INPUT = { 'notice-and-notifications': 2, 'eks-cluster': 1 };

it.for(Object.entries(WITH_INPUT))('plans again from the input that the history %s holds', ([name, plans]) => {
  expect(checkPlans(plansIn(recorded(name)))).toMatchObject(Array(plans).fill({ verdict: 'same' }));
});

it.for(NAMES.filter((name) => !(name in WITH_INPUT)))('says that the history %s holds no planner input', (name) => {
  expect(checkPlans(plansIn(recorded(name)))).toMatchObject([{ verdict: 'not-recorded' }]);
});

it('answers for --cascade and --undo-for as a real plan does', async () => {
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', controller: true }];
  const claim = object('v1', 'PersistentVolumeClaim', 'bound', { spec: { volumeName: 'disk' } });
  const claimRef = { namespace: 'shop', name: 'bound', uid: 'claim' };
  const world = [
    ...objects,
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: { name: 'web-1', namespace: 'shop', ownerReferences } },
    { ...claim, metadata: { ...claim.metadata, uid: 'claim' } },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: 'disk' },
      spec: { claimRef, persistentVolumeReclaimPolicy: 'Delete', csi: { driver: 'disk.example.com' } },
    },
  ];
  const planned = await plan({}, world);
  for (const [flags, name] of [
    [{ cascade: 'orphan' }, 'web-1'],
    [{ undoFor: '1h' }, 'disk'],
  ]) {
    const { changes } = whatIf(exported(planned), flags, []);
    expect(changes).toContainEqual(expect.objectContaining({ name }));
    expect(changes).toEqual(changesBetween(planned.plan, (await plan(flags, world)).plan));
  }
});

it('answers for --must-exist', async () => {
  const absent = await plan({ target: { ...target, selector: 'app=none' } });
  expect(whatIf(exported(absent), { mustExist: true }, []).refusals).toMatchObject([{ cause: 'not-found' }]);
  expect(whatIf(exported(await plan()), { mustExist: true }, []).refusals).toEqual([]);
});

it('records a refused plan, and tells which flag would have lifted the refusal', async () => {
  const { plans } = await pastOf(
    { target: { type: 'objects', namespace: 'shop', refs: ['cm/marked'] } },
    clusterOf(objects),
  );

  expect(JSON.stringify(plans)).not.toContain(SECRET);
  expect(checkPlans(plans)).toMatchObject([{ verdict: 'same', refusals: [] }]);
  expect(whatIf(plans, { deleteVolumes: true }, [])).toMatchObject({ refusals: [{ cause: 'kept' }], lifted: [] });
  expect(whatIf(plans, { ignoreKeep: ['helm'] }, [])).toMatchObject({
    refusals: [],
    lifted: [{ cause: 'kept' }],
    changes: [{ name: 'marked', after: { action: 'delete' } }],
  });
  const [{ rules }] = explainPast(undefined, plans, { objects: [] }, 'cm/marked').objects;
  expect(rules.map(({ effect }) => effect)).toEqual(['reaches', 'keeps', 'refuses']);
});

it('does not pass off a refusal by admission as lifted, unless --allow-denied is given', async () => {
  const { plans } = await pastOf({ target }, clusterOf(objects), [{ cause: 'admission', message: 'denied', fix: '' }]);

  expect(checkPlans(plans)).toMatchObject([{ verdict: 'same' }]);
  expect(whatIf(plans, { keep: ['pvc'] }, [])).toMatchObject({
    lifted: [],
    doubts: [expect.stringContaining('denied')],
  });
  expect(whatIf(plans, { allowDenied: true }, [])).toMatchObject({ lifted: [{ cause: 'admission' }], doubts: [] });
});

const stepFor = (ref) => ({ target: { type: 'objects', namespace: 'shop', refs: [ref] } });

it('records each step of a sequence, and answers for all of them together', async () => {
  const steps = [stepFor('cm/settings'), { wait: '1s' }, stepFor('secret/login')];
  const { plans } = await pastOf({ target: { type: 'sequence', steps } }, clusterOf(objects));

  expect(checkPlans(plans)).toMatchObject([
    { step: '1', verdict: 'same' },
    { step: '3', verdict: 'same' },
  ]);
  expect(whatIf(plans, { keep: ['secret/login'] }, []).changes).toMatchObject([{ step: '3', name: 'login' }]);
  expect(whatIf(plans, { max: 1 }, []).refusals).toMatchObject([{ cause: 'too-many' }]);
});

it('records a sequence that is refused for its total', async () => {
  const steps = [stepFor('cm/settings'), stepFor('secret/login')];
  const { plans } = await pastOf({ target: { type: 'sequence', steps }, max: 1 }, clusterOf(objects));

  expect(whatIf(plans, { max: 2 }, [])).toMatchObject({ refusals: [], lifted: [{ cause: 'too-many' }] });
});

it('stops recording steps at the limit for a whole sequence', async () => {
  const world = Array.from({ length: 150 }, (_, at) =>
    object('v1', 'ConfigMap', `c${at}`, {}, { 'app.kubernetes.io/instance': randomBytes(2000).toString('base64') }),
  );
  const each = { type: 'each', kinds: ['cm'], namespace: 'shop', name: 'c*' };
  const { plans } = await pastOf({ target: each }, offlineCluster(world));

  const verdicts = checkPlans(plans).map(({ verdict }) => verdict);
  expect([verdicts.length, ...new Set(verdicts)]).toEqual([150, 'same', 'too-large']);
  expect(whatIf(plans, { max: 500 }, []).doubts).toContainEqual(expect.stringContaining('over the limit'));
});

it('reads the flags of --with, and rejects those that a history cannot answer for', () => {
  expect(parseWhatIfFlags(['--keep pvc,cm/a', '--max=3'])).toEqual({ keep: ['pvc', 'cm/a'], max: 3 });
  expect(parseWhatIfFlags(['--cascade orphan --integration a.yaml'])).toEqual({
    cascade: 'orphan',
    integration: ['a.yaml'],
  });
  expect(() => parseWhatIfFlags(['--delete-crds'])).toThrow('--delete-crds makes the planner read objects');
  expect(() => parseWhatIfFlags(['--no-hooks'])).toThrow('--no-hooks changes the target');
  expect(() => parseWhatIfFlags(['--reason x'])).toThrow('--reason has no effect on the plan');
  expect(() => parseWhatIfFlags(['pvc'])).toThrow('"pvc" is not a flag');
  expect(() => parseWhatIfFlags(['--keep'])).toThrow('argument missing');
});
