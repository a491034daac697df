import type { Permission, RoleAssignment } from '@azure/arm-authorization';
import type { Clients } from './clients.ts';
import { type ArmError, translate } from './errors.ts';
import { actionOn, equalsIgnoreCase, GROUP, groupId, ROLE_ASSIGNMENT } from './names.ts';
import { API_VERSIONS, forType } from './resource-types.ts';

export interface Resource {
  id: string;
  name: string;
  type: string;
  tags?: Record<string, string>;
  managedBy?: string;
  provisioningState?: string;
}

export interface Group extends Resource {
  contents: Resource[];
}

/** A delete that Azure has accepted. `poll` rejects once it has failed. */
export interface Operation {
  submitted(): Promise<void>;
  poll(): Promise<unknown>;
  readonly isDone: boolean;
}

/** The authorization SDK would treat a 200 response that has no list as an empty list. */
function requireList({ status, parsedBody }: { status: number; parsedBody?: { value?: unknown } }): void {
  if (status === 200 && !Array.isArray(parsedBody?.value)) throw new Error('the response contains no list');
}

/** Reads and deletes in one subscription. Lists include every page, and SDK errors are translated. */
export class Subscription {
  readonly id: string;
  readonly #clients: Clients;
  readonly #signal: AbortSignal;
  readonly #reading = new Map<string, Promise<unknown>>();

  constructor(id: string, clients: Clients, signal: AbortSignal) {
    this.id = id;
    this.#clients = clients;
    this.#signal = signal;
  }

  group(name: string): Promise<Resource | undefined> {
    const id = groupId(this.id, name);
    return this.#read(actionOn(GROUP, 'read'), id, async () => {
      const { tags, properties } = await this.#clients.resources.resourceGroups.get(name);
      return { id, name, type: GROUP, tags, provisioningState: properties?.provisioningState };
    });
  }

  async groupWithContents(name: string): Promise<Group | undefined> {
    const group = await this.group(name);
    if (!group) return undefined;
    const contents = await this.#read('Microsoft.Resources/subscriptions/resourceGroups/resources/read', group.id, () =>
      Array.fromAsync(this.#clients.resources.resources.listByResourceGroup(name, { expand: 'provisioningState' })),
    );
    return contents && { ...group, contents: contents as Resource[] };
  }

  async properties({ id, type }: Resource): Promise<unknown> {
    const version = await this.#apiVersion(type);
    const resource = await this.#read(actionOn(type, 'read'), id, () =>
      this.#clients.resources.resources.getById(id.slice(1), version),
    );
    return resource?.properties;
  }

  /** Every assignment at, above or below the subscription. */
  async roleAssignments(): Promise<RoleAssignment[]> {
    const all = await this.#read(actionOn(ROLE_ASSIGNMENT, 'read'), `/subscriptions/${this.id}`, () =>
      Array.fromAsync(this.#clients.authorization.roleAssignments.listForSubscription({ onResponse: requireList })),
    );
    return all ?? [];
  }

  /** What the caller may do in a group. */
  permissions(group: string): Promise<Permission[] | undefined> {
    return this.#read('Microsoft.Authorization/permissions/read', groupId(this.id, group), () =>
      Array.fromAsync(this.#clients.authorization.permissions.listForResourceGroup(group)),
    );
  }

  /** Sends the delete and does not wait for it. */
  async delete({ id, type }: { id: string; type: string }): Promise<{ operation: Operation } | undefined> {
    const { resources, authorization } = this.#clients;
    if (type === ROLE_ASSIGNMENT) {
      await this.#call(actionOn(type, 'delete'), id, () => authorization.roleAssignments.deleteById(id.slice(1)));
      return undefined;
    }
    const version = type === GROUP ? undefined : await this.#apiVersion(type);
    return this.#call(actionOn(type, 'delete'), id, async () => {
      const operation = version
        ? resources.resources.deleteById(id.slice(1), version)
        : resources.resourceGroups.delete(id.slice(id.lastIndexOf('/') + 1));
      await operation.submitted();
      // The SDK's poller is also a promise. Unless it is wrapped, returning it would wait for the deletion to finish.
      return { operation };
    });
  }

  async poll({ id, type }: { id: string; type: string }, operation: Operation): Promise<void> {
    await this.#call(actionOn(type, 'delete'), id, () => operation.poll());
  }

  async #apiVersion(type: string): Promise<string> {
    const pinned = forType(API_VERSIONS, type);
    if (pinned) return pinned;
    const [namespace = ''] = type.split('/');
    const provider = await this.#read('Microsoft.Resources/subscriptions/providers/read', namespace, () =>
      this.#clients.resources.providers.get(namespace),
    );
    const entry = provider?.resourceTypes?.find(({ resourceType }) =>
      equalsIgnoreCase(`${namespace}/${resourceType}`, type),
    );
    const versions = entry?.apiVersions?.toSorted() ?? [];
    const newest = versions.findLast((version) => /^[\d-]+$/.test(version)) ?? versions.at(-1);
    if (!newest) throw new Error(`Azure lists no API version for ${type}`);
    return newest;
  }

  /** Stages that read at the same moment share one request. The answer is not cached. */
  #read<T>(action: string, target: string, send: () => Promise<T>): Promise<T | undefined> {
    const key = `${action} ${target}`;
    const reading = this.#reading.get(key) ?? this.#call(action, target, send).finally(() => this.#reading.delete(key));
    this.#reading.set(key, reading);
    return reading as Promise<T | undefined>;
  }

  async #call<T>(action: string, target: string, send: () => Promise<T>): Promise<T | undefined> {
    try {
      this.#signal.throwIfAborted();
      return await send();
    } catch (error) {
      this.#signal.throwIfAborted();
      // The status 404 alone does not prove that it is gone: a wrong subscription or a proxy also answers 404.
      if (/^(ResourceGroup|(Parent)?Resource|RoleAssignment)NotFound$/.test((error as ArmError).code ?? '')) {
        return undefined;
      }
      throw translate(error, action, target);
    }
  }
}
