import { BlockedError, messageOf, TransientError } from '../../model/errors.ts';

/** IBM Cloud understood a request and turned it down, for a reason other than access. */
export class RejectedError extends Error {
  override readonly name: string = 'RejectedError';
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

export function badCredentials(message: string): BlockedError {
  return new BlockedError({
    cause: 'credentials',
    message,
    fix: 'Put a valid key in IBMCLOUD_API_KEY, or name its file in IBMCLOUD_CREDENTIALS. Then try again, or resume the run.',
  });
}

export function wrongAccount(message: string, flag: string): BlockedError {
  return new BlockedError({
    cause: 'cloud-account',
    message,
    fix: `Use an API key of the cluster's account that can see it, and check ${flag}.`,
  });
}

interface SdkError {
  status?: number;
  result?: string | { description?: string };
}

/** The SDK reads most error bodies, but neither PowerVS's `description` nor object storage's XML. */
function reasonOf(error: unknown): string {
  const { result } = error as SdkError;
  const reason = typeof result === 'string' ? /<Code>(\w+)</.exec(result)?.[1] : result?.description;
  return reason ?? messageOf(error);
}

/** Sorts an SDK error by what should happen next. The original is dropped, because it carries headers and bodies. */
export function classify(action: string, error: unknown): Error {
  const { status } = error as SdkError;
  if (status === 401) return badCredentials(`IBM Cloud no longer accepts the credentials (asked to ${action}).`);
  if (status === 403) {
    return new BlockedError({
      cause: 'permission',
      message: `IBM Cloud denied the request to ${action}.`,
      fix: `Give the API key's owner a role that may ${action}; docs/clouds/powervs.md lists the roles.`,
    });
  }
  const message = `Could not ${action}: ${reasonOf(error)} (${status ?? 'no answer'})`;
  if (status === undefined || status === 408 || status === 429 || status >= 500) return new TransientError(message);
  return new RejectedError(message, status);
}

/** IAM answers 400 for a key that was deleted or has expired. */
export function classifyLogin(error: unknown): Error {
  const sorted = classify('log in', error);
  return sorted instanceof TransientError ? sorted : badCredentials('IBM Cloud rejected the API key.');
}

const isNotFound = (error: unknown): boolean => error instanceof RejectedError && [404, 410].includes(error.status);

/** Turns not-found into `undefined`. */
export async function unlessGone<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

/** Not-found makes a list empty only if `holder`, which reads what the list is of, finds that gone as well. */
export async function listUnlessGone<T>(list: Promise<T[]>, holder: () => Promise<unknown>): Promise<T[]> {
  try {
    return await list;
  } catch (error) {
    if (!isNotFound(error)) throw error;
    // As another kind of error, so that no caller takes it for not-found after all.
    if (await holder()) throw new TransientError(messageOf(error));
    return [];
  }
}

export const cutShort = (): TransientError => new TransientError('IBM Cloud cut a list short.');
