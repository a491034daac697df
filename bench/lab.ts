import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { dump } from 'js-yaml';
import pMap from 'p-map';
import { Winddown } from '../src/client.ts';
import { connect, type KubeObject } from '../test/support/cluster.ts';
import { type ControlPlaneOptions, startControlPlane } from '../test/support/control-plane.ts';
import { findProgram } from '../test/support/programs.ts';
import { Sandbox } from '../test/support/sandbox.ts';

export type Lab = Awaited<ReturnType<typeof openLab>>;

export const randomName = () => `x${randomBytes(12).toString('hex')}`;

export const configMap = (namespace: string, name = randomName()): KubeObject => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace },
  data: { key: 'value' },
});

export const times = <Value>(n: number, make: (at: number) => Value) => Array.from({ length: n }, (_, at) => make(at));

export const toYaml = (objects: KubeObject[]) => objects.map((object) => `---\n${dump(object)}`).join('');

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

export const shown = (value: number | undefined) => (value === undefined ? '' : value.toFixed(value < 10 ? 2 : 1));

/** Prints a Markdown table row by row, as the figures come. */
export function printTable(title: string, header: string[]) {
  const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n${title}\n`);
  row(...header);
  console.log(`|${'---|'.repeat(header.length)}`);
  return row;
}

/** A control plane and a user of its own for each suite, so that none inherits another's leftovers. */
export async function openLab(prepare?: ControlPlaneOptions['prepare']) {
  const controlPlane = await startControlPlane({ onProgress: console.error, prepare });
  const cluster = connect(controlPlane);
  const user = await Sandbox.create(controlPlane.kubeconfig);

  const lab = {
    controlPlane,
    cluster,
    user,
    client: new Winddown({ env: user.env }),

    createAll: (objects: KubeObject[]) => pMap(objects, cluster.create, { concurrency: 32 }),

    file(name: string, text: string): string {
      const path = join(mkdtempSync(join(user.folder, 'input-')), name);
      writeFileSync(path, text);
      return path;
    },

    async winddown(...args: string[]) {
      const result = await user.run(args);
      assert.equal(result.code, 0, `winddown ${args.join(' ')}\n${result.stderr}${result.stdout}`);
      return result;
    },

    exec: (program: string, ...args: string[]) =>
      promisify(execFile)(program, args, { env: user.env, maxBuffer: 2 ** 28 }),

    /** As the release `app`. */
    async helmInstall(namespace: string, objects: KubeObject[]) {
      const chart = dirname(lab.file('Chart.yaml', 'apiVersion: v2\nname: app\nversion: 1.0.0\n'));
      mkdirSync(join(chart, 'templates'));
      writeFileSync(join(chart, 'templates', 'app.yaml'), toYaml(objects));
      const helm = await findProgram('helm', console.error);
      await lab.exec(helm, 'install', 'app', chart, '-n', namespace, '--qps', '5000', '--burst-limit', '5000');
    },

    assertGone: (objects: KubeObject[]): Promise<void> => lab.assertLeft(objects, 0),

    async assertLeft([first, ...rest]: KubeObject[], count: number) {
      const wanted = new Set([first, ...rest].map(({ metadata }) => metadata.name));
      const left = await cluster.list(first.apiVersion, first.kind, first.metadata.namespace);
      assert.equal(left.filter(({ metadata }) => wanted.has(metadata.name)).length, count, 'objects that are there');
    },

    async close() {
      await user.remove();
      await controlPlane.stop();
    },
  };
  return lab;
}
