import { expect, it } from 'vitest';
import { InputError, Winddown } from '../../src/client.ts';
import { refuseMistypedNames } from '../../src/targets/mistyped-names.ts';
import { Request } from '../../src/targets/request.ts';

const client = new Winddown({ env: { KUBECONFIG: '/nonexistent', HOME: '/nonexistent' } });

it.for([
  [{ type: 'objects', refs: ['configmap/shop', 'configmap/pr-*'] }, 'is a pattern'],
  [{ type: 'helm', name: 'pr-*' }, 'is a pattern'],
  [{ type: 'inventory', name: 'shop\n' }, 'ends with a space or a line end'],
  [{ type: 'sequence', steps: [{ parallel: [{ target: { type: 'kapp', name: '*' } }] }] }, 'is a pattern'],
])('refuses the name in %j', async ([target, message]) => {
  for (const call of ['plan', 'destroy']) {
    const error = await client[call]({ target }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  }
});

it.for([
  { target: { type: 'objects', refs: ['rolebinding/preview-*'] }, pin: { uid: '1' } },
  { target: { type: 'cluster-contents', name: '*prod*' } },
  { target: { type: 'each', kinds: ['namespace'], name: 'pr-*' } },
])('accepts the name in %j', (request) => {
  expect(() => refuseMistypedNames(Request.parse(request))).not.toThrow();
});
