import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, it } from 'vitest';
import { reservePort } from '../../../src/engine/ports.ts';
import { cluster, user } from '../../support/e2e.ts';
import { fileOf, oneObject } from './fixtures.ts';

const { namespace, object, target } = await oneObject();
const GOOD = `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: ${namespace}\n`;
const closedPort = await reservePort();
const file = (name: string, content: string) => ['-f', fileOf(content, `${namespace}-${name}`)];

async function expectRejected(args: string[], message: string | RegExp) {
  const { code, stdout, stderr } = await user.run(['destroy', ...args]);

  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  const errors = stderr.split('\n').filter((line) => line.startsWith('error: '));
  expect(errors).toEqual([expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(await cluster.exists(object)).toBe(true);
}

describe.concurrent('bad input gets one message, and nothing changes', () => {
  it.for([
    ['broken YAML', file('broken.yaml', `${GOOD}---\nkind: Secret\n  name: x\n`), /broken\.yaml:8: not valid YAML/],
    ['an empty file', file('empty.yaml', '# nothing\n---\n'), /no objects in .*empty\.yaml/],
    ['an empty stdin', ['-f', '-'], 'no objects in stdin'],
    ['a missing file', ['-f', 'absent.yaml'], 'cannot read absent.yaml: there is no such file'],
    [
      'a kind with a typo',
      file('typo.yaml', `${GOOD}---\n${GOOD.replace('ConfigMap', 'ConfgMap')}`),
      /typo\.yaml:7: the cluster has no kind "ConfgMap"/,
    ],
    ['a typo in KIND/NAME', [...target, 'secert/x'], 'the cluster has no kind "secert"'],
    [
      'a namespace that contradicts -n',
      [...file('app.yaml', GOOD), '-n', 'other'],
      /app\.yaml:1: .* not in namespace other/,
    ],
    [
      'a placeholder for a namespace',
      file('raw.yaml', GOOD.replace(namespace, '$NS')),
      /raw\.yaml:1: "\$NS" is not a namespace/,
    ],
    ['a target without its name', ['cluster-contents'], 'takes one name: cluster-contents CONTEXT'],
    ['a name from a file with CRLF', ['cm', 'settings\r', '-n', namespace], 'ends with a space or a line end'],
    ['an empty -n', ['cm/settings', '-n', ''], '-n "" is not a namespace name'],
    ['a missing context', [...target, '--context', 'prod'], 'context "prod" is not in'],
    [
      'an unreachable cluster',
      [...target, '--kubeconfig', cluster.kubeconfigFor({ server: `https://127.0.0.1:${closedPort}` })],
      `cannot reach https://127.0.0.1:${closedPort}`,
    ],
    ['a second -l', ['-l', 'a=b', '-l', '!c', '-n', namespace], 'Give it once'],
    ["kubectl's bare seconds", [...target, '--grace-period', '30'], /--grace-period: needs a unit.*kubectl/],
    ['an unknown field in a request', ['--request', fileOf([{ target: {}, kepe: [] }])], /\.yaml: .*kepe/],
  ])('%s', ([, args, message]) => expectRejected([...args, '--yes'], message));

  it('no terminal and no --yes', () => expectRejected(target, 'no terminal to confirm on'));

  it('a server that is not Kubernetes', async ({ onTestFinished }) => {
    const page = createServer((_, response) => response.end('<html>Log in</html>')).listen(0, '127.0.0.1');
    await once(page, 'listening');
    onTestFinished(() => void page.close());
    const kubeconfig = cluster.kubeconfigFor({ server: `http://127.0.0.1:${page.address().port}` });

    await expectRejected([...target, '--kubeconfig', kubeconfig, '--yes'], 'does not answer as Kubernetes does');
  });

  it('with -o json, stdout is still one document', async () => {
    const { code, json } = await user.run(['status', 'nonsense', '-o', 'json']);

    expect({ code, json }).toEqual({ code: 2, json: { error: expect.stringContaining('there is no run "nonsense"') } });
  });
});
