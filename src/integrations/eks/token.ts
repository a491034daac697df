// EKS takes as a bearer token a presigned call of STS GetCallerIdentity, which it sends to learn who has signed it.
// The format is that of kubernetes-sigs/aws-iam-authenticator, pkg/token/token.go.

import { STSClient } from '@aws-sdk/client-sts';
import type { Keys } from '../../clouds/aws/clients.ts';

const PREFIX = 'k8s-aws-v1.';
const CLUSTER_HEADER = 'x-k8s-aws-id';
/** STS ignores this, and honours the signature for 15 minutes. Old authenticators accept no more than 60. */
const EXPIRES_S = 60;
/** A third of a token's life, which leaves room for clocks that differ. */
const RENEW_AFTER_MS = 300_000;
/** A token is worthless once the keys that signed it have expired. */
const KEYS_MARGIN_MS = 60_000;

/** The SDK's signer also presigns, which the type that a client gives it leaves out. */
interface RequestPresigner {
  presign(request: object, options: { expiresIn: number }): Promise<{ query: Record<string, string> }>;
}

export interface TokenSubject {
  region: string;
  /** What the cluster expects in the signed header. */
  clusterId: string;
}

/** Sends nothing. The URL names AWS's own endpoint whatever the environment says, because EKS accepts no other. */
export async function signToken({ region, clusterId }: TokenSubject, keys: Keys): Promise<string> {
  const { config } = new STSClient({ region, credentials: { ...keys } });
  const { host } = config.endpointProvider({ Region: region }).url;
  const signer = await config.signer({ name: 'sigv4', signingName: 'sts', signingRegion: region, properties: {} });
  const request = {
    method: 'GET',
    protocol: 'https:',
    hostname: host,
    path: '/',
    query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
    headers: { host, [CLUSTER_HEADER]: clusterId },
  };
  const { query } = await (signer as unknown as RequestPresigner).presign(request, { expiresIn: EXPIRES_S });
  const url = `https://${host}/?${new URLSearchParams(query)}`;
  return PREFIX + Buffer.from(url).toString('base64url');
}

/** Answers with a token that is valid for a while yet. It signs with `first`, and then with what `renewKeys` gives. */
export function tokenSource(subject: TokenSubject, first: Keys, renewKeys: () => Promise<Keys>): () => Promise<string> {
  let current: { token: string; renewAt: number } | undefined;
  return async () => {
    if (current && Date.now() < current.renewAt) return current.token;
    const keys = current ? await renewKeys() : first;
    const keysEndAt = keys.expiration?.getTime() ?? Number.POSITIVE_INFINITY;
    const renewAt = Math.min(Date.now() + RENEW_AFTER_MS, keysEndAt - KEYS_MARGIN_MS);
    current = { token: await signToken(subject, keys), renewAt };
    return current.token;
  };
}
