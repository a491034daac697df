import { describe, expect, it } from 'vitest';
import {
  binding,
  clusterRole,
  configMap,
  configMapIn,
  deployment,
  KEEP,
  replicated,
  serviceAccount,
} from '../../support/builders.ts';
import { client, cluster, controlPlane, destroy, eventually, plan, unique, user, winddown } from '../../support/e2e.ts';
import { helmFor } from '../../support/helm.ts';
import { widgets } from '../safety/scene.ts';
import { configMaps, held, labelledNamespace, letGo, phasesOf } from './support.ts';

describe.concurrent('--each', () => {
  it('lets neither a stuck nor a refused namespace hold another', async () => {
    const labels = { env: unique('preview') };
    const [stuck, marked, plain] = await Promise.all(['a', 'b', 'c'].map((name) => labelledNamespace(labels, name)));
    const gate = await cluster.create(configMapIn(stuck.metadata.name, 'gate', held));
    await cluster.create(configMapIn(marked.metadata.name, 'precious', { annotations: KEEP }));
    const args = ['ns', '-l', `env=${labels.env}`];

    expect(await destroy(...args)).toMatchObject({
      code: 3,
      json: { blockers: [{ fix: expect.stringContaining('--each') }] },
    });

    const { json } = await destroy(...args, '--each', '--parallel', '1', '--grace-period', '1s', '--detach');
    const run = client.run(json.run);
    await eventually(
      async () => expect(phasesOf(await run.status())).toEqual(['blocked', 'refused', 'succeeded']),
      90_000,
    );
    expect(await Promise.all([stuck, marked, plain].map(cluster.exists))).toEqual([true, true, false]);
    expect((await winddown('status', run.name, '--follow')).code).toBe(4);

    await letGo(gate);
    const { code, stdout } = await winddown('status', run.name, '--wait');
    expect(code).toBe(3);
    expect(stdout).toMatch(new RegExp(`1 +succeeded +namespace ${stuck.metadata.name}.*\\n +2 +refused +namespace b`));
    expect(await Promise.all([stuck, marked].map(cluster.exists))).toEqual([false, true]);
  });

  it('narrows the matches by label, name and age', async () => {
    const labels = { app: 'x' };
    const maps = await configMaps({ labels }, { labels }, {});
    const here = ['-n', maps[0].metadata.namespace, '--each'];

    expect((await plan('cm', '-l', 'app=x', '--older-than', '1h', ...here)).json.sequence).toEqual([]);
    expect((await destroy('cm', '*-1', '-l', 'app=x', '--older-than', '1ms', ...here)).code).toBe(0);

    expect(await Promise.all(maps.map(cluster.exists))).toEqual([true, false, true]);
  });

  it('matches Helm releases by the labels of their latest revision', async () => {
    const team = unique('web');
    const [wanted, moved] = await Promise.all(
      [1, 2].map(async () => helmFor(controlPlane.kubeconfig, await cluster.namespace(), user.folder)),
    );
    const chart = [configMap('settings')];
    await Promise.all([wanted, moved].map(({ install }) => install(chart, { flags: ['--labels', `team=${team}`] })));
    await moved.install(chart, { verb: 'upgrade', flags: ['--labels', 'team=other'] });

    expect((await destroy('helm', '-l', `team=${team}`, '-A', '--each', '--parallel', '4')).code).toBe(0);

    expect(await Promise.all([wanted, moved].map(({ helm }) => helm('list', '-q')))).toEqual(['', 'shop\n']);
  });

  it('does not leave an instance to a second copy of its operator that goes too', async () => {
    const { group, widget } = await widgets();
    const labels = { env: unique('operators') };
    const rules = [{ apiGroups: [group], resources: ['widgets', 'widgets/status'], verbs: ['*'] }];
    const body = replicated('operator', { serviceAccountName: 'operator' });
    const install = async () => {
      const { name: namespace } = (await labelledNamespace(labels)).metadata;
      const account = serviceAccount('operator', { namespace });
      const rights = clusterRole(namespace, { body: { rules } });
      await cluster.apply([account, rights, binding(rights, account), deployment('operator', { namespace, body })]);
      return namespace;
    };
    const [first] = await Promise.all([install(), install()]);
    await cluster.apply(widget('theirs', { namespace: await cluster.namespace() }));
    const both = ['ns', '-l', `env=${labels.env}`, '--each'];

    expect((await plan('ns', first, '--each')).code).toBe(0);
    expect(await plan(...both)).toMatchObject({
      code: 3,
      json: { blockers: [{ cause: 'instances' }, { cause: 'instances' }] },
    });
    const { json } = await plan(...both, '--delete-instances');
    expect(json.objects).toContainEqual(expect.objectContaining({ name: 'theirs', action: 'delete' }));
  });

  it.for([
    [['ns', '--each'], 'needs labels or a name pattern'],
    [['ns', '-l', 'a=b', '--older-than', '7d'], '--older-than needs --each'],
    [['ns', '-l', 'a=b', '--each', '--older-than', '7'], '--older-than: needs a unit, such as 30s, 10m, 24h or 7d\n'],
    [['ns', '-l', 'a=b', '--each', '--older-than', '1w'], '24h or 7d'],
    [['ns', 'pr-*'], '"pr-*" is a pattern, which needs --each'],
    [['configmap/pr-*'], '"configmap/pr-*" is a pattern, which needs --each'],
    [['ns', '-l', 'a=b', '--each', '--keep-history'], '--keep-history is only for'],
    [['-l', 'a=b', '--each'], '--each takes a KIND'],
  ])('rejects %j', async ([args, message]) => {
    expect(await plan(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message as string) });
  });
});
