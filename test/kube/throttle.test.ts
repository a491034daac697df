import { setImmediate as turn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Throttle } from '../../src/kube/throttle.ts';

/** How many of these requests are let in while none has ended. */
async function admitted(throttle: Throttle, requests: number) {
  const gate = Promise.withResolvers<void>();
  let started = 0;
  const all = Array.from({ length: requests }, () =>
    throttle.run(() => {
      started++;
      return gate.promise;
    }),
  );
  await turn();
  const atOnce = started;
  gate.resolve();
  await Promise.all(all);
  return atOnce;
}

it('halves the requests in flight when the server pushes back, and regains them as requests succeed', async () => {
  const throttle = new Throttle(8);
  expect(await admitted(throttle, 20)).toBe(8);
  throttle.pushBack(0);
  expect(await admitted(throttle, 20)).toBe(4);
  expect(await admitted(throttle, 20)).toBe(8);
});
