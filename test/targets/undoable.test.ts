import { expect, it } from 'vitest';
import { checkUndoFor } from '../../src/targets/index.ts';
import { Request } from '../../src/targets/request.ts';
import { canBeUndone } from '../../src/targets/sequences.ts';

const namespace = { type: 'namespace', name: 'shop' };
const contents = { type: 'cluster-contents', name: 'staging' };
const sequenceOf = (...steps) => ({ type: 'sequence', steps });

it.for([
  [contents, 'cannot hold disks for an undo'],
  [{ type: 'eks', name: 'demo', region: 'us-east-1' }, 'the deletion of a cluster cannot be undone'],
  [{ type: 'undo', run: '3f9a1c2b7e04-5d21aa' }, 'does not apply to an undo'],
])('neither offers nor accepts an undo of %j', ([target, message]) => {
  const request = Request.parse({ target });
  expect(canBeUndone(request)).toBe(false);
  expect(() => checkUndoFor(request)).not.toThrow();
  expect(() => checkUndoFor({ ...request, undoFor: '1h' })).toThrow(message);
});

it.for([
  [true, namespace],
  [true, sequenceOf({ target: namespace }, { wait: '1h' }, { cleanups: [{ name: 'dns', scope: {} }] })],
  [false, sequenceOf({ target: namespace }, { target: contents })],
  [false, sequenceOf({ parallel: [{ target: namespace }, { target: contents }] })],
])('offers an undo only if every step can be undone: %s for %j', ([expected, target]) => {
  expect(canBeUndone(Request.parse({ target }))).toBe(expected);
});
