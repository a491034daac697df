import { globSync, readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect, it, onTestFinished } from 'vitest';
import { cluster, eventually, unique, user } from '../../support/e2e.ts';
import { BIN } from '../../support/sandbox.ts';
import { startTemporal } from '../../support/temporal.ts';
import {
  configMap,
  inRepository,
  killStarted,
  onLoopback,
  podEnvironment,
  startNode,
  urlIn,
  yamlFile,
} from '../service/support.ts';
import { annotate, EXPIRES, PAST, untilEvent, untilGone } from './support.ts';

it('applies deploy/controller/, and with its ServiceAccount expires a namespace on a shared Temporal', async () => {
  const temporal = await startTemporal();
  onTestFinished(() => {
    killStarted();
    return temporal.stop();
  });
  // Another test applies deploy/ to the namespace winddown.
  const home = unique('winddown');
  const files = [inRepository('deploy/00-namespace.yaml'), ...globSync(inRepository('deploy/controller/*')).sort()];
  const manifests = files.map((file) => readFileSync(file, 'utf8')).join('\n---\n');
  const applied = await cluster.apply(manifests.replace(/^( +name(?:space)?): winddown$/gm, `$1: ${home}`));
  const pod = await eventually(async () => (await cluster.list('v1', 'Pod', home))[0] ?? false);
  const config = yamlFile(load(applied.find(({ data }) => data?.['kinds.yaml']).data['kinds.yaml']));
  const [{ args, readinessProbe }] = pod.spec.containers;
  const localArgs = onLoopback(args).map((arg) => arg.replace('/etc/winddown/kinds.yaml', config));
  const controller = startNode([BIN, ...localArgs], { ...temporal.env, ...(await podEnvironment(pod)) });
  await Promise.all([controller.logs('"Watching"'), temporal.startWorker({ KUBECONFIG: user.env.KUBECONFIG })]);
  expect((await fetch(urlIn(controller.output.stderr) + readinessProbe.httpGet.path)).status).toBe(200);

  const name = await cluster.namespace('preview');
  const content = await configMap(name);
  const preview = await annotate({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, { [EXPIRES]: PAST });
  await untilEvent(preview, /TeardownStarted: It expired at 2020/);
  await untilGone(content, preview);
  expect(await controller.stop()).toBe(0);
});
