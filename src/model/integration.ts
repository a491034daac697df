// The one schema for what is known of a third party, whether it is built in or comes from a user's file.
// No field has a default, so built-in integrations are used as they are written, without being parsed at start-up.

import * as z from 'zod';
import {
  asList,
  conditionsOf,
  FieldPath,
  Key,
  KindPattern,
  matchesKind,
  oneOf,
  Pattern,
  type Place,
  placesOf,
  Reference,
  Scalar,
  Selection,
} from './selection.ts';

const Sentence = z.string().trim().min(1).max(500);
const listOf = <Entry extends z.ZodType>(entry: Entry): z.ZodOptional<z.ZodArray<Entry>> =>
  z.array(entry).max(200).optional();

/** Where in the third party's own code a fact was confirmed. */
const Source = z.strictObject({ repository: Sentence, file: Sentence, version: Sentence });
const cited = { source: Source.optional() };

const NameTemplate = z
  .string()
  .max(253)
  .regex(/^([\w.:-]|\{(name|namespace|uid)\})+$/, 'must be a name, in which {name}, {namespace} and {uid} may stand');

/** Honoured as a label or as an annotation. Without a test, any value keeps the object. */
const KeepMarker = z
  .strictObject({
    key: Key,
    equals: Scalar.optional(),
    contains: z.array(Sentence).min(1).optional().describe('The comma-separated value has one of these'),
    ignoreCase: z.boolean().optional().describe('Also ignores spaces around the value'),
    pruneOnly: z.boolean().optional().describe('Counts only when a run prunes'),
    yieldsToDeleteCrds: z.boolean().optional().describe('On a CRD, it does not count under --delete-crds'),
    ...cited,
  })
  .check(oneOf(['equals', 'contains'], { optional: true }));
export type KeepMarker = z.infer<typeof KeepMarker>;

/** Deleting these objects destroys data. Conditions express the deletion policy. */
const DataRule = z.strictObject({
  objects: Selection,
  where: z.enum(['cluster', 'outside']),
  loses: Sentence.describe('Completes "Deleting X destroys …" in the plan'),
  ...cited,
});
export type DataRule = z.infer<typeof DataRule>;

/** The follower goes when its leader goes, although no ownerReference links the two. */
const TakesAlong = z
  .strictObject({
    leader: Selection,
    follower: Selection,
    followerRef: Reference.optional().describe('Where the follower names its leader'),
    leaderRef: Reference.optional().describe('Where the leader names its followers'),
    followerName: NameTemplate.optional(),
    followerNamespace: NameTemplate.optional().describe("With followerName. Default: the leader's"),
    acrossNamespaces: z.boolean().optional().describe('With followerRef: look for followers in the whole cluster'),
    deletedBy: z.enum(['controller', 'winddown']),
    relation: Sentence.optional().describe('Begins the reason in the plan. Default: "goes with"'),
    standsForFollower: z.boolean().optional().describe('Built-in rules only: naming the leader names the follower'),
    isStorage: z.boolean().optional().describe("The follower is the leader's storage, so it cannot go on its own"),
    ...cited,
  })
  .check(oneOf(['followerRef', 'leaderRef', 'followerName']))
  .refine((rule) => !rule.followerNamespace || !!rule.followerName, 'followerNamespace needs followerName')
  .refine(
    (rule) => !rule.followerName || asList(rule.follower.kind ?? '*').every((kind) => !kind.includes('*')),
    'followerName needs a follower whose kind has no *',
  );
export type TakesAlong = z.infer<typeof TakesAlong>;

/** Removing the ownerReference does not save these dependents, so one that is to be kept keeps its owner. */
const TakesDependents = z.strictObject({
  owner: Selection,
  dependent: Selection,
  despiteOrphan: z.boolean().optional().describe('The Orphan policy does not save them either, so it is refused'),
  ...cited,
});
export type TakesDependents = z.infer<typeof TakesDependents>;

/** A note in every plan that deletes these objects. */
const Warning = z.strictObject({
  objects: Selection,
  says: Sentence.describe('Follows the names of the objects and a colon'),
  ...cited,
});

const OrderRule = z
  .strictObject({
    delete: Selection,
    before: Selection.optional().describe('These wait until the others are gone'),
    stage: z.enum(['first', 'afterVolumes']).optional(),
    byWave: Key.optional().describe('An annotation with a number. Within one tier, the highest goes first'),
    unlessCascaded: z.boolean().optional().describe('With before: hold back only what winddown deletes itself'),
    sameNamespace: z.boolean().optional().describe('With before or byWave: compare only objects of one namespace'),
    ...cited,
  })
  .check(oneOf(['before', 'stage', 'byWave']));
export type OrderRule = z.infer<typeof OrderRule>;

const KnownFinalizer = z.strictObject({
  name: Pattern,
  controller: Sentence.describe('What removes it, such as "the topic operator"'),
  waitsFor: Sentence.describe('Completes "… removes it once …"'),
  advice: Sentence.describe('What to check or do when it stays'),
  risk: Sentence.optional().describe('What is lost or leaked if it is removed by force'),
  ...cited,
});
export type KnownFinalizer = z.infer<typeof KnownFinalizer>;

/** Refuses any run that would delete these objects. In `fix`, {name} and {namespace} are quoted for a shell. */
const Protection = z.strictObject({
  objects: Selection,
  because: Sentence.describe("Follows the object's name in the refusal"),
  fix: Sentence,
  ...cited,
});

/** Secrets that stay when what they were made for goes, and so are no reason to keep a Namespace. */
const LeftoverSecret = z
  .strictObject({
    of: KindPattern,
    annotation: Key.optional().describe('On the Secret: the name of what it was made for'),
    field: FieldPath.optional().describe('On what it was made for: the name of the Secret'),
    ...cited,
  })
  .check(oneOf(['annotation', 'field']));
export type LeftoverSecret = z.infer<typeof LeftoverSecret>;

const NarrowSelection = Selection.refine(
  ({ name, when }) =>
    name ? !asList(name).includes('*') : !!when?.some((each) => !each.absent && each.default === undefined),
  'needs a name, or a condition under `when` on something that the object has',
);

const TeardownStage = z.enum(['routes', 'claims', 'afterVolumes', 'nodes', 'afterNodes']);
export type TeardownStage = z.infer<typeof TeardownStage>;

/** What to do when a whole cluster is emptied, where the general evidence would not tell. No other target reads it. */
const Teardown = z.strictObject({
  stops: listOf(Selection).describe('Deleted before all else, because they would make or put back other objects'),
  accounts: listOf(Selection).describe(
    'The ServiceAccounts that show that its stopped controllers ran in this cluster',
  ),
  spares: listOf(Selection).describe('Workloads that the teardown needs until its end'),
  leaves: listOf(Selection).describe('No part of the plan, nor is what they own, unless `stops` or `deletes` has them'),
  deletes: listOf(z.strictObject({ objects: Selection, stage: TeardownStage })).describe(
    'Deleted in this stage, even if they have no finalizer',
  ),
  markedByInstaller: listOf(Selection).describe(
    'Its own keep markers on these are not the wish of a user, and do not count',
  ),
  namespaces: listOf(Pattern).describe('The namespaces whose contents a platform manages, and which are spared'),
});
export type Teardown = z.infer<typeof Teardown>;

const shared = {
  name: z.string().regex(/^[a-z][a-z0-9-]{0,62}$/, 'must be lower-case letters, digits and hyphens'),
  description: Sentence.optional(),
  sources: listOf(Source),
  kinds: listOf(KindPattern).describe('The custom kinds that its operator serves'),
  keepMarkers: listOf(KeepMarker),
  data: listOf(DataRule),
  takesAlong: listOf(TakesAlong),
  takesDependents: listOf(TakesDependents),
  order: listOf(OrderRule),
  warnings: listOf(Warning),
  finalizers: listOf(KnownFinalizer),
  protects: listOf(Protection),
  namespaceFixtures: listOf(NarrowSelection).describe('What it puts into every namespace'),
  leftoverSecrets: listOf(LeftoverSecret),
  operator: z
    .strictObject({
      workloads: listOf(NarrowSelection).describe('The workloads that serve `kinds` and `finalizers`'),
      creates: listOf(NarrowSelection).describe('The objects that it makes for itself'),
    })
    .optional(),
  teardown: Teardown.optional(),
};

/** These go with functions, or relax a rule, so a user's file cannot have them. */
const builtInOnly = {
  reads: listOf(
    z.strictObject({
      kind: z.array(KindPattern).optional(),
      finalizer: Pattern.optional().describe('Only objects that hold this finalizer'),
      fields: listOf(FieldPath),
      keys: listOf(Key).describe('Labels and annotations'),
      finalizers: listOf(Pattern),
    }),
  ).describe('What its functions read. What the rules above read is known without being listed'),
  managers: listOf(KindPattern).describe('Kinds that apply other objects, and may prune or restore them'),
  holdsNoData: listOf(KindPattern).describe('Kinds that are named like data, but hold none'),
  neverOrphan: listOf(KindPattern).describe('Kinds whose teardown needs the ownerReferences of their dependents'),
  ownerAnnotations: listOf(Key).describe('Together, these say which release or inventory an object belongs to'),
  ownerNamespaceKeys: listOf(Key).describe(
    'Labels or annotations by which an object names the namespace of the record or root that it belongs to',
  ),
  manifestKeys: listOf(Key).describe('Labels and annotations that its target reads from manifests'),
  recorded: z
    .strictObject({
      keys: listOf(Pattern).describe('Labels and annotations that its functions read on an object of any kind'),
      keysOf: listOf(z.strictObject({ objects: Selection, keys: z.array(Key) })).describe('The same, on some objects'),
      nestedKeys: listOf(Key).describe('Keys that its functions read inside the fields that `reads` lists'),
      neverKeys: listOf(Pattern).describe('Annotations that hold a copy of the whole object, secrets included'),
    })
    .optional()
    .describe("What a run may record for replay, besides what the integration's rules and `reads` name"),
  fieldManagers: z
    .strictObject({
      deploy: listOf(Pattern).describe('These act for a person or a pipeline'),
      deployByUpdate: listOf(Pattern).describe('Any write of these is a deployment, even without server-side apply'),
      controllerManager: listOf(Pattern).describe("The names under which Kubernetes' own controllers write"),
    })
    .optional(),
};

export const Integration = z.strictObject({ ...shared, ...builtInOnly });
export type Integration = z.infer<typeof Integration>;

/** Something that the rules of an integration read of some objects. */
export interface Reading {
  objects: Selection;
  places: (Place & { finalizer?: string })[];
}

/** All that an integration reads. Fetching and fingerprinting follow from this, so neither can be forgotten. */
export function readingsOf(integration: Integration): Reading[] {
  const { data = [], takesAlong = [], order = [], protects = [], leftoverSecrets = [], reads = [] } = integration;
  const { namespaceFixtures = [], operator: { workloads = [], creates = [] } = {} } = integration;
  const { takesDependents = [], warnings = [] } = integration;
  const of = (objects: Selection, more: Reading['places'] = []): Reading => ({
    objects,
    places: [...conditionsOf(objects), ...(objects.finalizer ? [{ finalizer: objects.finalizer }] : []), ...more],
  });
  return [
    ...[...data, ...protects].map(({ objects }) => of(objects)),
    ...[...namespaceFixtures, ...workloads, ...creates].map((objects) => of(objects)),
    ...takesAlong.flatMap((rule) => [
      of(rule.leader, placesOf(rule.leaderRef)),
      of(rule.follower, placesOf(rule.followerRef)),
    ]),
    ...warnings.map(({ objects }) => of(objects)),
    ...takesDependents.flatMap(({ owner, dependent }) => [of(owner), of(dependent)]),
    ...order.flatMap((rule) => [
      of(rule.delete, rule.byWave ? [{ annotation: rule.byWave }] : []),
      ...asList(rule.before).map((objects) => of(objects)),
    ]),
    ...leftoverSecrets.flatMap(({ of: kind, field }) => (field ? of({ kind }, [{ field }]) : [])),
    ...reads.map(({ kind, finalizer, fields = [], keys = [], finalizers = [] }) =>
      of({ kind, finalizer }, [
        ...fields.map((field) => ({ field })),
        ...keys.flatMap((key) => [{ label: key }, { annotation: key }]),
        ...finalizers.map((finalizer) => ({ finalizer })),
      ]),
    ),
  ].filter(({ places }) => places.length > 0);
}

const NEVER_READ = ['Secret', 'ConfigMap'].map((kind) => ({ group: '', kind }));

export const readsSecretContents = (integration: Integration): boolean =>
  readingsOf(integration).some(
    ({ objects, places }) =>
      places.some(({ field }) => field) && NEVER_READ.some((type) => matchesKind(objects.kind, type)),
  );

export const UserIntegration = z.strictObject(shared).refine((integration) => !readsSecretContents(integration), {
  error: 'reads a field of Secrets or ConfigMaps, whose contents winddown never fetches: use a label or an annotation',
  when: ({ issues }) => issues.length === 0,
});
export type UserIntegration = z.infer<typeof UserIntegration>;

export const UserIntegrations = z
  .array(UserIntegration)
  .max(100)
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'two integrations have the same name');
