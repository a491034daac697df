import type { Blocker } from '../model/blocker.ts';
import { BlockedError, TransientError } from '../model/errors.ts';

/** The API server's `Status` reply, as far as it is there. */
export interface ApiStatus {
  reason?: string;
  message?: string;
  details?: { name?: string };
}

/** A refusal that trying again will not change: 401, 403, an admission denial, a 404. */
export class ApiError extends BlockedError {
  override readonly name: string = 'ApiError';
  readonly code: number;
  readonly status: ApiStatus;

  constructor(code: number, status: ApiStatus, doing: string) {
    super(explain(code, status, doing));
    this.code = code;
    this.status = status;
  }
}

/** A 429, a 5xx or a conflict. */
export class ApiBusyError extends TransientError {
  readonly code: number;

  constructor(code: number, status: ApiStatus, doing: string, retryAfterMs?: number) {
    super(`cannot ${doing}: ${code} ${brief(status)}`, { retryAfterMs });
    this.code = code;
  }
}

export const codeOf = (error: unknown): number | undefined =>
  error instanceof ApiError || error instanceof ApiBusyError ? error.code : undefined;

const brief = (status: ApiStatus): string => (status.message ?? status.reason ?? '').slice(0, 600);

export const credentialsBlocker = (message: string): Blocker => ({
  cause: 'credentials',
  message,
  fix: 'Log in to the cluster again. An open run takes the new credentials with `winddown resume`.',
});

function explain(code: number, status: ApiStatus, doing: string): Blocker {
  const message = `cannot ${doing}: ${brief(status) || code}`;
  if (code === 401) return credentialsBlocker(message);
  if (/admission webhook|AdmissionPolicy/.test(message)) {
    return { cause: 'admission', message, fix: 'Meet the policy, or have its owner exempt this object.' };
  }
  if (code === 403) {
    return { cause: 'permission', message, fix: 'Grant this permission, or use credentials that have it.' };
  }
  return { cause: 'api-error', message, fix: 'Mend what the API server names.' };
}
