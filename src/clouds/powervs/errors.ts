import { BlockedError, messageOf, TransientError } from '../../model/errors.ts';

/** IBM Cloud understood a request and rejected it, for a reason other than access. */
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

/** Classifies an SDK error as blocking, transient or rejected. The original is dropped, because it carries headers and bodies. */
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
  const classified = classify('log in', error);
  return classified instanceof TransientError ? classified : badCredentials('IBM Cloud rejected the API key.');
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

/** Treats not-found as an empty list, but only if `readParent` confirms that the list's parent resource is gone. */
export async function listUnlessGone<T>(list: Promise<T[]>, readParent: () => Promise<unknown>): Promise<T[]> {
  try {
    return await list;
  } catch (error) {
    if (!isNotFound(error)) throw error;
    // It is rethrown as another class, so that no caller further up treats it as not-found.
    if (await readParent()) throw new TransientError(messageOf(error));
    return [];
  }
}

export const incompleteList = (): TransientError => new TransientError('IBM Cloud returned an incomplete list.');
