import * as z from 'zod';
import { Blocker } from './blocker.ts';
import { CloudResource } from './cloud.ts';
import { UserIntegration } from './integration.ts';
import { Kinds } from './kind-aliases.ts';
import { PlanLimits } from './policy.ts';
import { ObjectName, Ref } from './ref.ts';
import type { Request } from './request.ts';
import { PlannedEvent, Step } from './steps.ts';
import { type ClusterName, Restoration } from './undo.ts';

export const ClusterInfo = z.object({
  /** The UID of `kube-system`, or a hash of the server's URL and CA where that is unreadable. */
  id: z.string(),
  /** The ID that the run's worker finds for the same cluster, if only one of the two can read `kube-system`, or with `isTarget`. */
  idAtWorker: z.string().optional(),
  server: z.string(),
  /** The kubeconfig context. */
  name: z.string(),
  /** Set if a shared worker has identified it. Its callers know it by this name, and do not have that context. */
  profile: z.string().optional(),
  /** Where names without a namespace are looked up. */
  namespace: z.string(),
  /** The run destroys this cluster, and reaches it with cloud credentials. `id` and `name` are then the cloud's. */
  isTarget: z.boolean().optional(),
  /** With `isTarget`, this tells the cluster from a later one with its name. It is absent if the cluster was gone. */
  createdAt: z.string().optional(),
});
export type ClusterInfo = z.infer<typeof ClusterInfo>;

/** The `reason` of an unread kind that the user may not list. Plans store it. Any other reason is an error's message. */
export const FORBIDDEN = 'forbidden';

/** A kind that could not be listed. `kind` is empty for a whole group, `namespace` for the whole cluster. */
export const Unread = z.object({
  group: z.string(),
  kind: z.string(),
  namespace: z.string(),
  reason: z.string(),
  /** A safety rule has to consult this kind, and its API is broken. */
  needed: z.boolean().optional(),
});
export type Unread = z.infer<typeof Unread>;

/** How an object came into the plan: given as KIND/NAME, listed by name, matched, or reached through another. */
export const Via = z.enum(['explicit', 'named', 'selector', 'dependent', 'owner', 'container', 'residue']);
export type Via = z.infer<typeof Via>;

/** In the plan or the receipt of a sequence: the step that something belongs to. */
const inStep = { step: z.string().optional() };

/** One step of a sequence, or one match of `each`. */
export const SequenceStepView = z.object({
  /** `2` for the second step, and `2.1` for the first of a parallel group in that place. */
  step: z.string(),
  target: z.string(),
  cluster: ClusterInfo.optional(),
  waitMs: z.number().optional(),
});

export const PlannedObject = ObjectName.extend({
  ...inStep,
  uid: z.string(),
  action: z.enum(['delete', 'cascade', 'keep', 'await', 'restore', 'skip']),
  wave: z.int(),
  reason: z.string(),
  via: Via.optional(),
  dataLoss: z.boolean().optional(),
  /** Its finalizers whose effects are unknown. Their controllers may delete more than the plan shows. */
  unknownFinalizers: z.array(z.string()).optional(),
  /** It is the record that lists the target's other objects. */
  isRecord: z.boolean().optional(),
  /** It is storage that stays until the run's undo period ends. Its action is `keep`. */
  held: z.boolean().optional(),
  /** It appeared inside the scope after the run began. */
  late: z.boolean().optional(),
});
export type PlannedObject = z.infer<typeof PlannedObject>;

export const PlannedCloudResource = CloudResource.extend({
  ...inStep,
  provider: z.string(),
  late: z.boolean().optional(),
  /** For a late one: how many times the run had found new resources of its type, counting this time. */
  lateRound: z.int().optional(),
  /** Why a late one is not deleted without approval, even if it holds no data. */
  needsApproval: z.enum(['recreated', 'interrupted']).optional(),
});
export type PlannedCloudResource = z.infer<typeof PlannedCloudResource>;

/** A safety option that the request sets. */
export const Override = z.object({
  /** Its field in the request or in the target, such as `ignoreKeep`. */
  option: z.string(),
  /** As the command line spells it, with its value if it takes one. */
  flag: z.string(),
  /** What it permits, as a sentence. */
  effect: z.string(),
  /** The objects that it deletes although they are marked to be kept, each with its marker as `KEY: VALUE`. */
  markers: z.array(ObjectName.extend({ ...inStep, marker: z.string() })),
  /** In a sequence: the steps that set it, unless all of them do. */
  steps: z.array(z.string()).optional(),
});
export type Override = z.infer<typeof Override>;
export type SafetyOption = Pick<Override, 'option' | 'flag' | 'effect'>;

/** An object or a cloud resource whose deletion destroys stored data. A cloud resource's kind is `PROVIDER TYPE`. */
export const DataLoss = ObjectName.extend(inStep);
export type DataLoss = z.infer<typeof DataLoss>;

/** The plan as people and programs read it. */
export const Plan = z.object({
  digest: z.string(),
  cluster: ClusterInfo,
  target: z.string(),
  /** The request's own words. */
  reason: z.string().optional(),
  overrides: z.array(Override),
  /** Absent if no stored data is destroyed. */
  dataLoss: z.array(DataLoss).optional(),
  objects: z.array(PlannedObject),
  /** Named, but not on the cluster. */
  absent: z.array(ObjectName.extend(inStep)),
  cloud: z.array(PlannedCloudResource),
  unread: z.array(Unread),
  notes: z.array(z.string()),
  steps: z.array(z.object({ type: z.string(), summary: z.string(), ...inStep })),
  /** The steps of a sequence, or the matches of `each`. A match with `refusals` is left alone. */
  sequence: z.array(SequenceStepView.extend({ refusals: z.array(Blocker).optional() })).optional(),
  each: z.boolean().optional(),
});
export type Plan = z.infer<typeof Plan>;

export const KeepPatch = z.object({
  removeFinalizers: z.array(z.string()).optional(),
  removeAnnotations: z.array(z.string()).optional(),
  removeLabels: z.array(z.string()).optional(),
  /** Labels and annotations are removed only while this label or annotation still has this value. */
  onlyIf: z.object({ key: z.string(), value: z.string() }).optional(),
  /** Stores another object as JSON in this annotation, without its status and with only its name and UID. */
  snapshot: z.object({ annotation: z.string(), of: Ref }).optional(),
});
export type KeepPatch = z.infer<typeof KeepPatch>;

export const KeptBy = z.enum(['flag', 'marker', 'target', 'volume', 'managed', 'collateral', 'changed', 'survivor']);
export type KeptBy = z.infer<typeof KeptBy>;

/** The words of a kept object's reason that say which flag would delete it, and that flag without any value. */
export const FlagHint = z.object({ flag: z.string(), words: z.string() });
export type FlagHint = z.infer<typeof FlagHint>;

/** A planned object with all that the activities need. */
export const Entry = PlannedObject.extend({
  ...Ref.shape,
  via: Via,
  tier: z.number(),
  /** Its DELETE is sent in `tier`, but a finalizer holds it until this one. */
  goneTier: z.number().optional(),
  /** Positions of the entries in its tier that must be gone first. */
  after: z.array(z.int()).optional(),
  /** Like `after`, but only inferred from references, so `proceed` may drop it. */
  afterInferred: z.array(z.int()).optional(),
  /** Positions of the entries, in any tier, that `depends-on` or an integration makes wait for it. */
  precedes: z.array(z.int()).optional(),
  /** When its deletion began, if that was before the first plan. */
  terminatingSince: z.string().optional(),
  resourceVersion: z.string(),
  /** The fingerprint of what the rules read. If it changes, the run plans again before it touches the object. */
  stamp: z.string().optional(),
  owners: z.array(z.string()).optional(),
  /** The inventory or release that claimed it. */
  claimant: z.string().optional(),
  /** Its deletion takes other objects along. */
  cascades: z.boolean().optional(),
  /** The UID of the object that takes it along, where only that object tells of the link. */
  leader: z.string().optional(),
  /** Only its Namespace's or CRD's deletion removes it. */
  withContainer: z.boolean().optional(),
  /** A GitOps controller deletes it. If that spares it after all, so do we. */
  pruned: z.boolean().optional(),
  propagation: z.enum(['Background', 'Foreground', 'Orphan']).optional(),
  dropFinalizers: z.array(z.string()).optional(),
  /** Controllers make and remove it all the time, so it is no part of the digest and is not required to survive. */
  churns: z.boolean().optional(),
  /** The field managers under which a workload's program, or a custom resource's controller, probably writes. */
  writesAs: z.array(z.string()).optional(),
  /** A workload in the plan is its backend, or has the RBAC to write its kind. */
  writable: z.boolean().optional(),
  /** The UID of the object that brought it into the plan, where `owners` and its container do not tell. */
  reachedFrom: z.string().optional(),
  /** The keep markers in spite of which it is deleted, each with the flag that overrides it. */
  overridden: z.array(z.object({ marker: z.string(), flag: z.string() })).optional(),
  keptBy: KeptBy.optional(),
  flagHint: FlagHint.optional(),
  /** The UID of the kept object for whose sake it stays. */
  neededBy: z.string().optional(),
  /** UIDs of its owners that the run deletes. */
  detach: z.array(z.string()).optional(),
  patch: KeepPatch.optional(),
  restore: Restoration.optional(),
});
export type Entry = z.infer<typeof Entry>;

/** One `--keep`, with its kind resolved. */
export interface KeepFlag {
  given: string;
  kinds: string[];
  name: string | undefined;
}

/** A `keep` that one step of a sequence was given. It covers other steps' objects in the namespaces where it works. */
export interface StepKeep extends KeepFlag {
  step: string;
  /** Absent: all of them. The empty name stands for cluster-scoped objects. */
  namespaces?: string[];
}

/** What the other steps of a sequence keep on the same cluster. */
export interface KeptElsewhere {
  byUid: Record<string, { by: KeptBy; reason: string; flagHint?: FlagHint }>;
  flags: StepKeep[];
}

export interface StepPosition {
  /** `2` for the second step, and `2.1` for the first of a parallel group in that place. */
  step: string;
  /** Steps of one stage run side by side. A stage begins once the one before it has ended. */
  stage: number;
  target: string;
}

/** One step in a sequence's plan. It has a plan of its own, is a wait, or is a match of `each` that was refused. */
export interface PlanPart extends StepPosition {
  plan?: ExecutionPlan;
  context?: string;
  waitMs?: number;
  refusals?: Blocker[];
  keeps?: StepKeep[];
}

/** A cluster, and the name of the credentials that have reached it. */
export type ClusterAccess = ClusterName & { cluster: ClusterInfo };

/** Where saved objects come from. The optional fields are for a sequence that saves each cluster's objects apart. */
export interface UndoOrigin extends ClusterAccess {
  /** The other credentials that steps use for the same cluster. */
  alternatives?: ClusterAccess[];
  /** The last stage of the sequence that deletes on this cluster. */
  stage?: number;
}

/** What a run that removes operators remembers of them. Both are names of CRDs. */
export const UninstallMemory = z.object({
  /** Those that were installed together with the scope. */
  shipped: z.array(z.string()),
  /** All that belong to its operators. */
  kinds: z.array(z.string()),
});
export type UninstallMemory = z.infer<typeof UninstallMemory>;

/** What a deployment tool has installed in a Namespace that the plan deletes, and the plan therefore uninstalls. */
const Installation = z.object({
  tool: z.string(),
  /** The Namespace's UID. */
  namespace: z.string(),
  /** The UIDs of the objects, and the IDs of the steps, that are in the plan only for this uninstall. */
  members: z.array(z.string()),
  steps: z.array(z.string()),
  memory: z.json().optional(),
});
export type Installation = z.infer<typeof Installation>;

/** The plan as a run carries it. Entries are only ever appended, so a position names one object for a whole run. */
export const ExecutionPlan = Plan.omit({ overrides: true, dataLoss: true }).extend({
  request: z.custom<Request>(),
  /** The safety options that are fields of the target. Those of the request are read from the request. */
  targetOverrides: z.custom<SafetyOption[]>().optional(),
  /** A sequence has no objects of its own. Each of its steps has a plan here. */
  parts: z.custom<PlanPart[]>().optional(),
  /** Set once a step of a sequence has begun, so that these also hold for the objects that come late. */
  keptElsewhere: z.custom<KeptElsewhere>().optional(),
  /** Set for a step of a sequence that saves each cluster's objects apart, and for a step of that sequence's undo. */
  undoOrigin: z.custom<UndoOrigin>().optional(),
  /** The integrations of the request and of the worker that made the first plan. */
  integrations: z.array(UserIntegration).optional(),
  limits: PlanLimits.optional(),
  /** The request's kinds as they were first resolved. */
  kinds: Kinds.optional(),
  objects: z.array(Entry),
  steps: z.array(Step),
  events: z.array(PlannedEvent),
  cleanups: z.array(
    z.object({
      provider: z.string(),
      scope: z.json(),
      account: z.string(),
      /** More fields of its scope, which were read from the objects. Re-plans update them, and no digest covers them. */
      findings: z.record(z.string(), z.json()).optional(),
    }),
  ),
  /** The target is asked again whenever the run plans again. */
  live: z.boolean(),
  /** What the target needs in order to answer once its root is gone. */
  memory: z.json().optional(),
  /** Set if the plan removes an operator. Only then does a re-plan look for new instances. */
  uninstall: UninstallMemory.optional(),
  installations: z.array(Installation).optional(),
  /** Deleted by an earlier run for this target that stopped short, before their dependents had gone. */
  formerOwners: z.array(Ref).optional(),
  /** The dependents that `--cascade orphan` leaves. The last check must find them alive. */
  orphans: z.array(Ref).optional(),
  /** Added to the diagnosis of a wait that outlasts its grace period. */
  stuckHint: Blocker.optional(),
});
export type ExecutionPlan = z.infer<typeof ExecutionPlan>;

/** Whether what a plan rests on can change without a change to any planned object, as when a release gains a revision. */
export const hasLiveScope = ({ live, installations }: ExecutionPlan): boolean => live || !!installations;
