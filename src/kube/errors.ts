import type { Blocker } from '../model/blocker.ts';
import { BlockedError, TransientError } from '../model/errors.ts';
import type { Ref } from '../model/ref.ts';

/** The API server's `Status` reply, as far as it is there. */
export interface ApiStatus {
  reason?: string;
  message?: string;
  details?: { name?: string };
}

/** The admission webhook, or the admission policy and its binding, that stopped a request. */
export type Denier = { webhook: string } | { policy: string; binding: string | undefined };

// The API server names these only in its message.
const WEBHOOK_DENIAL = /admission webhook "([^"]+)" denied the request/;
const WEBHOOK_FAILURE = /failed calling webhook "([^"]+)"/;
const POLICY_DENIAL = /AdmissionPolicy '([^']+)'(?: with binding '([^']+)')? denied request/;

export function denierIn({ message = '' }: ApiStatus): Denier | undefined {
  const [, webhook] = WEBHOOK_DENIAL.exec(message) ?? [];
  const [, policy, binding] = POLICY_DENIAL.exec(message) ?? [];
  return webhook ? { webhook } : policy ? { policy, binding } : undefined;
}

export const isDenial = (error: unknown): error is ApiError => error instanceof ApiError && !!error.denier;

/** The fail-closed webhook that the API server could not call. */
export const unreachableWebhookIn = (message: string): string | undefined => WEBHOOK_FAILURE.exec(message)?.[1];

/** Conditions that the API server reports only in the text of a message. */
const SYMPTOMS = {
  /** The kind's conversion webhook has failed. */
  'conversion-failed': /conversion webhook/,
  /** The server's cache for the kind is still filling. */
  'cache-initializing': /initializing/,
  /** An admission webhook has side effects, so it rejects every dry run. */
  'dry-run-unsupported': /does not support dry run/,
  /** A write named a UID, but another object has that name now. */
  'uid-changed': /metadata\.uid/,
};

export const showsSymptom = (message: string, symptom: keyof typeof SYMPTOMS): boolean =>
  SYMPTOMS[symptom].test(message);

/** What a request was about: one object, or a whole kind if there is no name. */
export type Subject = Pick<Ref, 'group' | 'resource'> & Partial<Pick<Ref, 'namespace' | 'name'>>;

/** A refusal that trying again will not change: 401, 403, an admission denial, a 404. */
export class ApiError extends BlockedError {
  override readonly name: string = 'ApiError';
  readonly code: number;
  readonly status: ApiStatus;
  /** Set if admission turned the request down, whatever status code it chose. */
  readonly denier: Denier | undefined;
  readonly subject: Subject | undefined;

  constructor(code: number, status: ApiStatus, doing: string, subject?: Subject) {
    super(explain(code, status, doing));
    this.code = code;
    this.status = status;
    this.denier = denierIn(status);
    this.subject = subject;
  }
}

/** A 429, a 5xx or a conflict. */
export class ApiBusyError extends TransientError {
  readonly code: number;
  readonly subject: Subject | undefined;

  constructor(code: number, status: ApiStatus, doing: string, retryAfterMs?: number, subject?: Subject) {
    super(`cannot ${doing}: ${code} ${brief(status)}`, { retryAfterMs });
    this.subject = subject;
    this.code = code;
  }
}

/** Whether the API server itself has answered with this error. */
export const isApiReply = (error: unknown): error is ApiError | ApiBusyError =>
  error instanceof ApiError || error instanceof ApiBusyError;

export const codeOf = (error: unknown): number | undefined => (isApiReply(error) ? error.code : undefined);

const brief = (status: ApiStatus): string => (status.message ?? status.reason ?? '').slice(0, 600);

export const credentialsBlocker = (message: string): Blocker => ({
  cause: 'credentials',
  message,
  fix: 'Log in to the cluster again. An open run takes the new credentials with `winddown resume`.',
});

function explain(code: number, status: ApiStatus, doing: string): Blocker {
  const message = `cannot ${doing}: ${brief(status) || code}`;
  if (code === 401) return credentialsBlocker(message);
  if (denierIn(status)) {
    return { cause: 'admission', message, fix: 'Meet the policy, or have its owner exempt this object.' };
  }
  if (code === 403) {
    return { cause: 'permission', message, fix: 'Grant this permission, or use credentials that have it.' };
  }
  return { cause: 'api-error', message, fix: 'Fix the problem that the API server reports.' };
}

/** One reason for aborting work that nobody waits for. The default would capture a stack trace for every list. */
export const NO_LONGER_NEEDED = new DOMException('the request is no longer needed', 'AbortError');
