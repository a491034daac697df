import { inject, onTestFinished } from 'vitest';
import { Winddown } from '../../src/client.ts';
import { connect } from './cluster.ts';
import { startControlPlane } from './control-plane.ts';
import { type Env, Sandbox } from './sandbox.ts';

export { eventually, unique } from './cluster.ts';

export const controlPlane = inject('controlPlane');
export const cluster = connect(controlPlane);

/** The user whose warm engine most tests share. */
export const user = new Sandbox(inject('userEnv'));
/** The same user through the library, which is cheaper than a command. */
export const client = new Winddown({ env: user.env });

export const untilBlocked = { until: ({ phase }) => phase === 'blocked' };

/** A user with an engine of their own, for a test that kills it. */
export async function newUser(env: Env = {}) {
  const own = await Sandbox.create(controlPlane.kubeconfig, env);
  onTestFinished(() => own.remove());
  return own;
}

/**
 * A control plane for one file, whose tests would disturb others: with a dead APIService, say, or a rival version of a
 * CRD. `user` reaches it through the shared engine. Call `stop` in `afterAll`.
 */
export async function ownCluster(options?: Parameters<typeof startControlPlane>[0]) {
  const own = await startControlPlane(options);
  const env = { ...user.env, KUBECONFIG: own.kubeconfig };
  return { controlPlane: own, cluster: connect(own), user: new Sandbox(env), stop: own.stop };
}

export const winddown = (...args: string[]) => user.run(args);
export const plan = (...args: string[]) => user.run(['plan', ...args, '-o', 'json']);
export const destroy = (...args: string[]) => user.run(['destroy', ...args, '--yes', '-o', 'json']);

/** `{ 'Kind/name': value }` of one field of a plan's or a receipt's objects. */
export const fieldOf = (document, field: string) =>
  Object.fromEntries(document.objects.map((object) => [`${object.kind}/${object.name}`, object[field]]));
