import { createHash, createHmac } from 'node:crypto';

const PREFIX = 'k8s-aws-v1.';
const LONGEST_TOKEN = 4096;
const LIFE_MS = 15 * 60_000;
const PARAMETERS =
  /^(action|version|x-amz-(algorithm|credential|date|expires|security-token|signature|signedheaders))$/i;

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const hmac = (key: string | Buffer, text: string) => createHmac('sha256', key).update(text).digest();
const encode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** Signature Version 4 of a presigned GET, as STS would compute it. It shares no code with the SDK. */
function signatureOf(url: URL, clusterId: string, secret: string): string {
  const [, ...scope] = url.searchParams.get('X-Amz-Credential').split('/');
  const query = [...url.searchParams]
    .filter(([name]) => name !== 'X-Amz-Signature')
    .map(([name, value]) => `${encode(name)}=${encode(value)}`)
    .sort()
    .join('&');
  const headers = `host:${url.host}\nx-k8s-aws-id:${clusterId}\n`;
  const request = ['GET', url.pathname, query, headers, 'host;x-k8s-aws-id', sha256('')].join('\n');
  const toSign = ['AWS4-HMAC-SHA256', url.searchParams.get('X-Amz-Date'), scope.join('/'), sha256(request)].join('\n');
  return hmac(scope.reduce(hmac, `AWS4${secret}`), toSign).toString('hex');
}

/**
 * A stand-in for EKS's authenticator and for the STS behind it. `secrets` has the secret of each access key that may
 * sign in. Returns the token's URL, or throws the reason to refuse it.
 */
export function authenticate(token: string, { clusterId, region, secrets }, now = Date.now()): URL {
  const check = (holds: unknown, reason: string) => {
    if (!holds) throw new Error(reason);
  };
  check(token.length <= LONGEST_TOKEN && new RegExp(`^${PREFIX}[\\w-]+$`).test(token), 'malformed token');
  const url = new URL(Buffer.from(token.slice(PREFIX.length), 'base64url').toString());
  const { searchParams: query } = url;
  const host = `sts.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  check(url.origin + url.pathname === `https://${host}/`, 'not the URL of STS');
  check(
    [...query.keys()].every((name) => PARAMETERS.test(name) && query.getAll(name).length === 1),
    'bad parameter',
  );
  check(query.get('Action') === 'GetCallerIdentity', 'wrong action');
  check(query.get('X-Amz-SignedHeaders') === 'host;x-k8s-aws-id', 'the cluster is not signed');
  check(Number(query.get('X-Amz-Expires') ?? Number.NaN) <= 900, 'bad expiry');
  const signedAt = Date.parse(query.get('X-Amz-Date').replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'));
  check(now < signedAt + LIFE_MS, 'expired');
  const [accessKeyId, , signedRegion, service] = query.get('X-Amz-Credential').split('/');
  check(signedRegion === region && service === 'sts', 'wrong scope');
  check(secrets[accessKeyId], 'no access entry');
  check(query.get('X-Amz-Signature') === signatureOf(url, clusterId, secrets[accessKeyId]), 'wrong signature');
  return url;
}
