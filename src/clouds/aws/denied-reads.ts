import { isPermissionDenied } from '../errors.ts';

export const DENIED = Symbol('denied');

/** Makes the reads that a teardown can do without, and records the ones that AWS denies. */
export class DeniedReads {
  readonly #consequences = new Map<string, string>();
  readonly #optional: string[] | undefined;

  /** @param optional If given, the denial of any other action is an error. */
  constructor(optional?: string[]) {
    this.#optional = optional;
  }

  /** @param consequence Completes the sentence "AWS denied ACTION, so …". */
  async attempt<Result>(action: string, consequence: string, read: Promise<Result>): Promise<Result | typeof DENIED> {
    try {
      return await read;
    } catch (error) {
      if (!isPermissionDenied(error) || this.#optional?.includes(action) === false) throw error;
      this.#consequences.set(action, consequence);
      return DENIED;
    }
  }

  sentences(): string[] {
    return [...this.#consequences].map(([action, consequence]) => `AWS denied ${action}, so ${consequence}`).sort();
  }
}
