import { afterEach, expect, it, vi } from 'vitest';
import { signToken, tokenSource } from '../../../src/integrations/eks/token.ts';
import { authenticate } from '../../e2e/eks/authenticator.ts';

const MINUTE = 60_000;
const subject = { clusterId: 'shop', region: 'eu-west-1' };
const secrets = { first: 'secret/one+', second: 'secret-two' };
const keysOf = (accessKeyId, more = {}) => ({ accessKeyId, secretAccessKey: secrets[accessKeyId], ...more });
const signerOf = (token) =>
  authenticate(token, { ...subject, secrets })
    .searchParams.get('X-Amz-Credential')
    .split('/')[0];

afterEach(() => vi.useRealTimers());

it.for(['eu-west-1', 'cn-north-1', 'us-gov-west-1'])('signs a token that EKS accepts in %s', async (region) => {
  const sessionToken = 'a+session/token==';
  const token = await signToken({ ...subject, region }, keysOf('first', { sessionToken }));
  const url = authenticate(token, { ...subject, region, secrets });
  expect(url.searchParams.get('X-Amz-Security-Token')).toBe(sessionToken);
});

it('signs for one cluster, and for 15 minutes', async () => {
  const token = await signToken(subject, keysOf('first'));
  expect(() => authenticate(token, { ...subject, clusterId: 'shop-2', secrets })).toThrow('wrong signature');
  expect(() => authenticate(token, { ...subject, secrets }, Date.now() + 15 * MINUTE)).toThrow('expired');
});

it('renews a token long before it expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const next = tokenSource(subject, keysOf('first'), async () => keysOf('second'));
  const signers = [];
  for (let minute = 0; minute <= 40; minute += 4, vi.advanceTimersByTime(4 * MINUTE))
    signers.push(signerOf(await next()));
  expect(signers).toEqual(['first', 'first', ...Array(9).fill('second')]);
});

it('renews a token before the keys that signed it expire', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const expiration = new Date(Date.now() + 2 * MINUTE);
  const next = tokenSource(subject, keysOf('first', { expiration }), async () => keysOf('second'));
  expect(signerOf(await next())).toBe('first');
  vi.advanceTimersByTime(1.5 * MINUTE);
  expect(signerOf(await next())).toBe('second');
});
