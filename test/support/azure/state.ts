export const SUBSCRIPTION = '11111111-1111-4111-8111-111111111111';
export const GROUP = 'Microsoft.Resources/resourceGroups';
export const ASSIGNMENT = 'Microsoft.Authorization/roleAssignments';

export interface Item {
  id: string;
  name: string;
  type: string;
  tags?: Record<string, string>;
  managedBy?: string;
  /** IDs of what cannot be deleted while this exists. */
  uses?: string[];
  locked?: boolean;
  deleting?: boolean;
}

export interface Operation {
  target: Item;
  startedAt: number;
  done?: boolean;
  error?: { code: string; message: string };
}

export const groupId = (name: string) => `/subscriptions/${SUBSCRIPTION}/resourceGroups/${name}`;
const isBelow = (id: string, parent: string) => id.toLowerCase().startsWith(`${parent.toLowerCase()}/`);

/** One subscription's groups, resources and role assignments, and the deletes under way. */
export class AzureState {
  /** How long an accepted delete takes. Infinity holds all of them until this is lowered again. */
  deleteMs = 10;
  readonly operations: Operation[] = [];
  readonly #items = new Map<string, Item>();

  addGroup(name: string, more: Partial<Item> = {}): string {
    return this.get(groupId(name))?.id ?? this.#put({ id: groupId(name), name, type: GROUP, ...more });
  }

  /** A child's name is `parent/child`, as in Azure's lists. */
  add(group: string, type: string, name: string, more: Partial<Item> = {}): string {
    const [namespace, ...types] = type.split('/');
    const path = name.split('/').map((part, level) => `${types[level]}/${part}`);
    return this.#put({ id: `${this.addGroup(group)}/providers/${namespace}/${path.join('/')}`, name, type, ...more });
  }

  get(id: string): Item | undefined {
    return this.all().find((item) => item.id.toLowerCase() === id.toLowerCase());
  }

  all(): Item[] {
    this.settle();
    return [...this.#items.values()];
  }

  /** Everything that exists, sorted, to compare with what should be left. */
  ids(): string[] {
    return this.all()
      .map(({ id }) => id)
      .sort();
  }

  below(id: string): Item[] {
    return [...this.#items.values()].filter((item) => isBelow(item.id, id));
  }

  remove(id: string): void {
    for (const item of [{ id }, ...this.below(id)]) this.#items.delete(item.id.toLowerCase());
  }

  usersOf(id: string): Item[] {
    return [...this.#items.values()].filter(({ uses }) => uses?.includes(id));
  }

  startDelete(target: Item): number {
    target.deleting = true;
    return this.operations.push({ target, startedAt: Date.now() }) - 1;
  }

  /** Deletes finish with time, whether or not anyone polls them. */
  settle(): void {
    for (const operation of this.operations) {
      if (operation.done || Date.now() < operation.startedAt + this.deleteMs) continue;
      const { target } = operation;
      operation.done = true;
      const stuck = target.type === GROUP ? this.#empty(target) : [];
      if (stuck.length === 0) {
        this.remove(target.id);
        continue;
      }
      target.deleting = false;
      operation.error = {
        code: 'ResourceGroupDeletionBlocked',
        message: `Resources with identifiers '${stuck.map(({ id }) => id)}' could not be deleted.`,
      };
    }
  }

  /** Deletes whatever in a group is free, as Azure does even when the group as a whole fails. Returns the rest. */
  #empty(group: Item): Item[] {
    for (;;) {
      const contents = this.below(group.id).filter(({ type }) => type !== ASSIGNMENT);
      const free = contents.find(({ id }) => this.usersOf(id).length === 0);
      if (!free) return contents;
      this.remove(free.id);
    }
  }

  #put(item: Item): string {
    this.#items.set(item.id.toLowerCase(), item);
    return item.id;
  }
}
