import type { Entry } from '../../src/model/plan.ts';
import type { World } from './worlds.ts';

/** What Kubernetes does to a world. It shares no code with planning. UIDs are positions. */
export class Oracle {
  /** The moment at which each thing went. */
  readonly goneAt = new Map<number, number>();
  readonly #world: World;
  readonly #owners: number[][];

  constructor(world: World) {
    this.#world = world;
    this.#owners = world.map(({ owners }) => [...owners]);
  }

  /** The world as it is now, with the gone things still in their places. */
  get world(): World {
    return this.#world.map((thing, at) => ({ ...thing, owners: this.#owners[at] }));
  }

  /** The worst case: a workload adopts its dependent again at once. */
  detach({ uid, detach = [] }: Entry): void {
    const stays = (owner: number) => !detach.includes(String(owner)) || this.#world[owner].kind === 'CronJob';
    this.#owners[Number(uid)] = this.#owners[Number(uid)].filter(stays);
  }

  delete({ uid, propagation }: Entry, moment: number): void {
    const target = Number(uid);
    if (this.goneAt.has(target)) return;
    if (propagation === 'Orphan') {
      for (const [at, owners] of this.#owners.entries()) this.#owners[at] = owners.filter((owner) => owner !== target);
    }
    for (let next = target; next >= 0; next = this.#world.findIndex((_, at) => this.#isCollected(at))) {
      this.goneAt.set(next, moment);
    }
  }

  #isCollected(at: number): boolean {
    const isGone = (other?: number) => other !== undefined && this.goneAt.has(other);
    const { namespace, crd } = this.#world[at];
    const owners = this.#owners[at];
    return !isGone(at) && (isGone(namespace) || isGone(crd) || (owners.length > 0 && owners.every(isGone)));
  }
}
