import type { CloudResource } from '../../model/cloud.ts';
import { TransientError } from '../../model/errors.ts';
import { tryEach } from '../batch.ts';
import { outsideHolders } from './holders.ts';
import { GROUP } from './names.ts';
import type { Operation, Subscription } from './subscription.ts';

const CONCURRENCY = 8;

/**
 * Sends deletes. Whether one is under way is read from the resource's provisioning state, so a new worker picks up
 * where a dead one stopped. Operations are remembered only to learn why one failed.
 */
export class Remover {
  readonly #subscription: Subscription;
  readonly #operations = new Map<string, Operation>();
  readonly #failures = new Map<string, string>();

  constructor(subscription: Subscription) {
    this.#subscription = subscription;
  }

  remove(resources: CloudResource[]): Promise<string[]> {
    const held = (error: unknown): string[] => {
      if (error instanceof TransientError) return [error.message];
      throw error;
    };
    return tryEach(resources, (resource) => this.#removeOne(resource).catch(held), CONCURRENCY);
  }

  async #removeOne(resource: CloudResource): Promise<string[]> {
    const { id, type, detail } = resource;
    const underWay = detail?.state === 'Deleting';
    if (!underWay) {
      await this.#noteFailure(resource);
      const sent = await this.#subscription.delete(resource);
      if (sent && !sent.operation.isDone) this.#operations.set(id, sent.operation);
    }
    const holders = type === GROUP ? await outsideHolders(this.#subscription, id) : [];
    if (holders.length > 0) return holders;
    const failure = this.#failures.get(id);
    if (failure) return [failure];
    return underWay ? [`Azure is still deleting ${id}`] : [];
  }

  /** The resource is there and not being deleted, so an earlier operation on it has probably failed. */
  async #noteFailure(resource: CloudResource): Promise<void> {
    const operation = this.#operations.get(resource.id);
    if (!operation) return;
    this.#operations.delete(resource.id);
    try {
      await this.#subscription.poll(resource, operation);
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      this.#failures.set(resource.id, error.message);
    }
  }
}
