import * as fc from 'fast-check';

/** One object of a random cluster. Numbers are positions in the world. */
export interface Thing {
  kind: keyof typeof KINDS;
  namespace?: number;
  /** A Widget's CRD. */
  crd?: number;
  owners: number[];
  controlled: boolean;
  dependsOn: number[];
  /** The Secrets and ConfigMaps of a CronJob. */
  mounts: number[];
  marked: boolean;
  inScope: boolean;
}
export type World = Thing[];

const KINDS = {
  Namespace: { group: '', namespaced: false },
  CustomResourceDefinition: { group: 'apiextensions.k8s.io', namespaced: false },
  ClusterRole: { group: 'rbac.authorization.k8s.io', namespaced: false },
  Widget: { group: '', namespaced: true },
  CronJob: { group: 'batch', namespaced: true },
  ConfigMap: { group: '', namespaced: true },
  Secret: { group: '', namespaced: true },
};

const chance = (percent: number) => fc.noBias(fc.nat(99)).map((roll) => roll < percent);
const picks = (...weights: number[]) =>
  fc.oneof(
    ...weights.map((weight, length) => ({
      weight,
      arbitrary: fc.array(fc.noBias(fc.nat(999)), { minLength: length, maxLength: length }),
    })),
  );

const draft = (...kinds: Thing['kind'][]) =>
  fc.record({
    kind: fc.noBias(fc.constantFrom(...kinds)),
    place: fc.noBias(fc.nat(999)),
    owners: kinds.length === 1 ? picks(12, 1) : picks(5, 4, 1),
    controlled: fc.boolean(),
    dependsOn: picks(8, 1),
    mounts: picks(1, 2),
    marked: chance(8),
    inScope: chance(65),
  });

const indicesOf = (world: { kind: string }[], ...kinds: string[]) =>
  world.flatMap(({ kind }, at) => (kinds.includes(kind) ? [at] : []));

const choose = (among: number[], rolls: number[]) =>
  among.length === 0 ? [] : [...new Set(rolls.map((roll) => among[roll % among.length]))];

/** Owners may form cycles, and so may `depends-on`. Every reference is one that Kubernetes accepts. */
export const worlds: fc.Arbitrary<World> = fc
  .tuple(
    fc.array(draft('Namespace'), { minLength: 1, maxLength: 2 }),
    fc.array(draft('CustomResourceDefinition'), { maxLength: 1 }),
    fc.array(draft('Widget', 'Widget', 'CronJob', 'ConfigMap', 'ConfigMap', 'Secret', 'ClusterRole'), {
      minLength: 2,
      maxLength: 12,
      size: 'max',
    }),
  )
  .map((groups) => {
    const drafts = groups.flat();
    const [crd] = indicesOf(drafts, 'CustomResourceDefinition');
    const placed = drafts.map((each) => {
      const kind = each.kind === 'Widget' && crd === undefined ? 'Secret' : each.kind;
      const [namespace] = KINDS[kind].namespaced ? choose(indicesOf(drafts, 'Namespace'), [each.place]) : [];
      return { ...each, kind, namespace, crd: kind === 'Widget' ? crd : undefined };
    });
    return placed.map(({ place: _, ...thing }, self) => {
      const others = [...placed.keys()].filter((at) => at !== self);
      const visible = others.filter((at) => [undefined, thing.namespace].includes(placed[at].namespace));
      const config = indicesOf(placed, 'Secret', 'ConfigMap').filter((at) => visible.includes(at));
      return {
        ...thing,
        owners: choose(visible, thing.owners),
        dependsOn: choose(others, thing.dependsOn),
        mounts: thing.kind === 'CronJob' ? choose(config, thing.mounts) : [],
      };
    });
  })
  .filter((world) => world.some(({ inScope }) => inScope));

/** The manifests of a world, with names that start with `id`. `uidOf` is asked for owners only. */
export function manifestsOf(world: World, id: string, uidOf?: (at: number) => string) {
  const group = `${id}.example.com`;
  const nameOf = (at: number) => (world[at].kind === 'CustomResourceDefinition' ? `widgets.${group}` : `${id}-${at}`);
  const groupOf = (at: number) => (world[at].kind === 'Widget' ? group : KINDS[world[at].kind].group);
  const apiVersionOf = (at: number) => [groupOf(at), 'v1'].filter(Boolean).join('/');
  const namespaceOf = (at: number) => (world[at].namespace === undefined ? undefined : nameOf(world[at].namespace));
  const referenceTo = (at: number) =>
    [groupOf(at), ...(namespaceOf(at) ? ['namespaces', namespaceOf(at)] : []), world[at].kind, nameOf(at)].join('/');
  const volumeOf = (at: number) => ({
    name: nameOf(at),
    ...(world[at].kind === 'Secret' ? { secret: { secretName: nameOf(at) } } : { configMap: { name: nameOf(at) } }),
  });
  const specOf = ({ kind, mounts }: Thing) => {
    if (kind === 'CustomResourceDefinition') {
      const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
      return { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions };
    }
    const pod = { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }], volumes: mounts.map(volumeOf) };
    const jobTemplate = { spec: { template: { spec: pod } } };
    return kind === 'CronJob' ? { schedule: '@yearly', suspend: true, jobTemplate } : undefined;
  };
  return world.map((thing, at) => ({
    apiVersion: apiVersionOf(at),
    kind: thing.kind,
    metadata: {
      name: nameOf(at),
      namespace: namespaceOf(at),
      annotations: {
        ...(thing.marked && { 'winddown.dev/keep': 'true' }),
        ...(thing.dependsOn.length > 0 && {
          'config.kubernetes.io/depends-on': thing.dependsOn.map(referenceTo).join(','),
        }),
      },
      ownerReferences:
        uidOf &&
        thing.owners.map((owner, nth) => ({
          apiVersion: apiVersionOf(owner),
          kind: world[owner].kind,
          name: nameOf(owner),
          uid: uidOf(owner),
          controller: nth === 0 && thing.controlled,
        })),
    },
    spec: specOf(thing),
  }));
}
