import type { TestContext } from 'vitest';
import type { Winddown } from '../../../src/client.ts';
import { isFinal } from '../../../src/model/phase.ts';
import { kind } from '../../support/builders.ts';
import type { KubeObject } from '../../support/cluster.ts';
import { client, cluster, eventually, unique, user } from '../../support/e2e.ts';
import { type OperatorOptions, startOperator } from '../../support/operator.ts';

export const HOLD = 'example.com/hold';

export const label = ({ kind, metadata }: KubeObject) => `${kind}/${metadata.name}`;

/** Runs `plan` or `destroy` on these manifests. */
export function withManifests(command: 'plan' | 'destroy', objects: KubeObject[], ...flags: string[]) {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
  const args = [command, '-f', '-', '-o', 'json', ...(command === 'destroy' ? ['--yes'] : []), ...flags];
  return user.run(args, { input });
}

/** Those of these objects that exist and are not terminating. */
export async function standing(objects: KubeObject[]): Promise<string[]> {
  const live = await Promise.all(objects.map(cluster.get));
  return objects.filter((_, at) => live[at] && !live[at].metadata.deletionTimestamp).map(label);
}

/** Those of these objects that exist at all. */
export async function remaining(objects: KubeObject[]): Promise<string[]> {
  const exists = await Promise.all(objects.map(cluster.exists));
  return objects.filter((_, at) => exists[at]).map(label);
}

export const untilTerminating = (object: KubeObject) =>
  eventually(async () => !!(await cluster.get(object))?.metadata.deletionTimestamp, 60_000);

export const letGo = (object: KubeObject) => cluster.patch(object, { metadata: { finalizers: null } });

export const untilThereAre = (count: number, apiVersion: string, kind: string, namespace: string) =>
  eventually(async () => {
    const found = await cluster.list(apiVersion, kind, namespace);
    return found.length === count && found;
  }, 60_000) as Promise<KubeObject[]>;

/** A CRD of the test's own. */
export async function widgets() {
  const group = `${unique('safety')}.example.com`;
  const crd = await cluster.installCrd({ group, kind: 'Widget' });
  const finalizer = `${group}/cleanup`;
  const widget = (name: string, fields: object) =>
    kind(`${group}/v1`, 'Widget')(name, { finalizers: [finalizer], ...fields });
  return { group, crd, widget, served: { apiVersion: `${group}/v1`, kind: 'Widget', finalizer } };
}

export async function operate({ onTestFinished }: TestContext, options: OperatorOptions) {
  const operator = await startOperator(cluster, options);
  onTestFinished(operator.stop);
  return operator;
}

/** Starts a run, and cancels it if the test leaves it open. */
export async function start({ onTestFinished }: TestContext, request: Parameters<Winddown['destroy']>[0]) {
  const run = await client.destroy({ autoApprove: true, ...request });
  onTestFinished(async () => {
    if (!isFinal((await run.snapshot()).phase)) await run.cancel();
  });
  return run;
}

export const isBlocked = ({ phase }) => phase === 'blocked';

export const named = (namespace: string, ...objects: KubeObject[]) => ({
  type: 'objects' as const,
  namespace,
  refs: objects.map(label),
});

export const listed = (...objects: KubeObject[]) => ({
  type: 'manifests' as const,
  objects: objects.map(({ apiVersion, kind, metadata: { name, namespace } }) => ({
    apiVersion,
    kind,
    name,
    namespace,
  })),
});
