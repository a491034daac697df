import type { AppliedRule } from '../../model/decision.ts';
import type { Outcome } from '../../model/outcomes.ts';
import type { Entry, KeptBy, Via } from '../../model/plan.ts';
import { describe, describeSome } from '../../model/ref.ts';
import { TIER } from '../../model/steps.ts';

const HOW_REACHED: Record<Via, string> = {
  explicit: 'is named by the request',
  named: 'is listed by the target',
  selector: "matches the target's selector",
  dependent: 'belongs to the target',
  owner: 'is reached through another object of the plan',
  container: 'is inside a Namespace or CRD of the plan',
  residue: 'would be left behind by another object of the plan',
};

const KEEP_RULES: Record<KeptBy, string> = {
  flag: 'a flag of the request asks for that',
  marker: 'it carries a label or an annotation that asks for that',
  target: "the target's own rules leave it in place",
  volume: 'storage is deleted only when the request covers it',
  managed: 'a controller outside the scope would recreate it',
  collateral: 'deleting it would harm something outside the scope',
  changed: 'it changed after the plan was made',
  survivor: 'another object that stays needs it',
};

const TIER_PURPOSES: Record<number, string> = {
  [TIER.preDeleteHooks]: 'objects that the pre-delete hooks replace',
  [TIER.root]: "the target's root, whose deletion triggers the rest",
  [TIER.gitOps]: 'GitOps objects and others that are deleted first, so that they cannot recreate anything',
  [TIER.custom]: 'custom resources, Ingresses and load balancers, which are deleted while their controllers still run',
  [TIER.operatorOwners]: 'custom resources that own an operator, which are deleted after the resources that it serves',
  [TIER.admission]:
    'webhooks, admission policies and API services, which are deleted before the workloads that serve them',
  [TIER.workloads]: 'workloads, which are deleted before the storage and the configuration that they use',
  [TIER.claims]: 'claims and volumes, which are deleted after the workloads that mount them',
  [TIER.storage]: 'storage providers, which are deleted after the claims and volumes that they serve',
  [TIER.operators]: 'operators, which are deleted after the objects that they serve',
  [TIER.config]: 'configuration, Services and permissions, which are deleted after the workloads that need them',
  [TIER.crds]: 'CRDs, which are deleted after their instances',
  [TIER.namespaces]: 'Namespaces, which are deleted after their contents',
  [TIER.ownGrants]: 'the permissions that the run itself needs until then',
  [TIER.records]: 'records of what was installed, which are deleted after all that they list',
  [TIER.recordHolders]: 'Namespaces and CRDs that hold a record, which are deleted after it',
};

const OUTCOMES: Record<Outcome, string> = {
  deleted: 'The run confirmed that it is gone.',
  absent: 'It was no longer there when the run checked.',
  kept: 'The run left it in place.',
  replaced: 'It is gone, but a new object has taken its name.',
  terminating: 'It was still terminating when the run last checked.',
  forced: 'It was deleted after a finalizer was removed by force.',
  failed: 'The run failed to carry this out.',
  pending: 'The run had not deleted it when the history ends.',
  held: 'The run left it in place for the undo period.',
  restored: 'The run restored it.',
  skipped: 'The run skipped it.',
};

export const outcomeSentence = (outcome: Outcome): string => OUTCOMES[outcome];

export function verdictSentence(entry: Entry): string {
  const verdicts: Record<Entry['action'], string> = {
    delete: `The plan deletes ${describe(entry)} in wave ${entry.wave}.`,
    cascade: `${describe(entry)} is deleted in wave ${entry.wave}, together with another object that the plan deletes.`,
    await: `The plan waits in wave ${entry.wave} for a controller to delete ${describe(entry)}.`,
    keep: `The plan keeps ${describe(entry)}.`,
    restore: `The plan restores ${describe(entry)} in wave ${entry.wave} (${entry.reason}).`,
    skip: `The plan does not restore ${describe(entry)} (${entry.reason}).`,
  };
  return verdicts[entry.action];
}

/** The reason of a kept entry says why it stays, and not how it was reached, so it is left to `keepSentences`. */
export const chainSentences = (chain: Entry[]): string[] =>
  chain.map((entry, at) => {
    const source = chain[at - 1];
    const through = source && `${entry.via === 'container' ? 'is inside' : 'is reached through'} ${describe(source)}`;
    const evidence = entry.action === 'keep' || entry.via === 'explicit' ? '' : ` (${entry.reason})`;
    return `${describe(entry)} ${through ?? HOW_REACHED[entry.via]}${evidence}.`;
  });

export function keepSentences(entry: Entry, survivors: Entry[], detachedFrom: Entry[]): string[] {
  const stays = (kept: Entry): string => {
    const rule = kept.held ? 'the run can be undone' : KEEP_RULES[kept.keptBy ?? 'target'];
    return `${describe(kept)} stays because ${rule} (${kept.reason}).`;
  };
  const sentences = [entry, ...survivors].map(stays);
  if (detachedFrom.length > 0)
    sentences.push(
      `The run first detaches it from ${describeSome(detachedFrom)}, whose deletion would otherwise cascade to it.`,
    );
  return sentences;
}

function causeOfWave(entry: Entry, waiters: Entry[]): string {
  if (entry.pruned) return 'A GitOps controller prunes it, so it is deleted with the object that applied it.';
  if (entry.withContainer) return 'It gets no DELETE of its own, and is deleted with its Namespace or CRD.';
  if (entry.action !== 'delete')
    return 'It gets no DELETE of its own, so its wave is that of the object whose deletion cascades to it.';
  const purpose = TIER_PURPOSES[entry.tier];
  if (!purpose)
    return 'The target, an integration or the objects that use it give it a place between the usual stages.';
  const moved = waiters.length > 0 ? ' An object joins an earlier stage if something there has to wait for it.' : '';
  return `Its wave is in the stage for ${purpose}.${moved}`;
}

/** `after` must be gone before the entry, and `waiters` are deleted only once the entry is gone. */
export function waveSentences(entries: Entry[], entry: Entry, after: Entry[], waiters: Entry[]): string[] {
  const sentences = [causeOfWave(entry, waiters)];
  if (after.length > 0) sentences.push(`It waits for ${describeSome(after)} to be deleted first.`);
  if (waiters.length > 0) sentences.push(`It must be gone before the run deletes ${describeSome(waiters)}.`);
  const previous = entries.filter(({ wave }) => wave > 0 && wave === entry.wave - 1);
  if (previous.length > 0) sentences.push(`The wave before it has ${describeSome(previous)}.`);
  if (entry.dataLoss) sentences.push('Deleting it destroys stored data.');
  return sentences;
}

const EFFECTS: Record<AppliedRule['effect'], string> = {
  reaches: 'brings it into the plan',
  keeps: 'keeps it',
  waived: 'would have protected it, but is overridden',
  refuses: 'refuses the run',
  orders: 'orders it',
  warns: 'warns',
};

export function ruleSentences(rules: AppliedRule[] | undefined): string[] {
  if (!rules)
    return ["Only the deciding rule is known, because this version cannot reproduce the plan from the run's history."];
  const lines = rules.map(({ rule, effect, evidence }) => `- "${rule}" ${EFFECTS[effect]}: ${evidence}`);
  return lines.length > 0 ? ['These rules applied to it:', ...lines] : [];
}
