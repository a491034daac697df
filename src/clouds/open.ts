import { SECRETS } from '../kube/item.ts';
import type { Kube } from '../kube/kube.ts';
import { badField } from '../model/errors.ts';
import type { Cleanup, CleanupSession, CloudAccess } from './cleanup.ts';
import { watched } from './watchdog.ts';

export type CloudCredentials = Pick<CloudAccess, 'env' | 'files'>;

/** An SDK takes longer to load than most runs take, so each is loaded when first used. */
const CLOUDS = new Map<string, () => Promise<Cleanup>>([
  ['aws', async () => (await import('./aws/index.ts')).aws],
  ['azure', async () => (await import('./azure/index.ts')).azure],
  ['powervs', async () => (await import('./powervs/index.ts')).powervs],
]);

/** `silenceMs` is how long a call of a registered cleanup may go without an answer. */
export type OpenCleanup = (provider: string, scope: unknown, silenceMs: number) => Promise<CleanupSession>;

export const isCloud = (provider: string): boolean => CLOUDS.has(provider);

/** Opens sessions of the clouds and of `registered` cleanups for one run. */
export function cleanupOpener(
  kube: Kube,
  credentials: () => CloudCredentials,
  registered: Record<string, Cleanup> = {},
): OpenCleanup {
  const readSecret: CloudAccess['readSecret'] = async (namespace, name) => {
    const secret = await kube.get({ ...SECRETS, namespace, name });
    const data = Object.entries<string>(secret?.body?.data ?? {});
    return secret && Object.fromEntries(data.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
  };
  return async (provider, scope, silenceMs) => {
    const own = Object.hasOwn(registered, provider) ? registered[provider] : undefined;
    const cleanup = own ? watched(provider, own, silenceMs) : await CLOUDS.get(provider)?.();
    if (!cleanup) throw badField('cleanups', `the worker has no cleanup named "${provider}"`);
    return cleanup.open(scope, { ...credentials(), readSecret }, kube.signal ?? new AbortController().signal);
  };
}
