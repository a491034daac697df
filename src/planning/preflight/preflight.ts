import { renewIdentity } from '../../kube/cluster-identity.ts';
import type { Kube } from '../../kube/kube.ts';
import { BlockedError } from '../../model/errors.ts';
import type { Entry, ExecutionPlan } from '../../model/plan.ts';
import { count } from '../../model/text.ts';
import { assemble, type PlanBase } from '../assemble.ts';
import type { Facts } from '../context.ts';
import { isContainer } from '../observe/kinds.ts';
import { keptByFlag } from '../rules/keep-flag.ts';
import type { AdmissionConfig } from './admission-config.ts';
import { judgeDenials } from './denials.ts';
import { type AccessReviews, checkWrites, refuseDenied } from './permissions.ts';
import { rehearse } from './rehearse.ts';

/** A named Namespace or CRD that stays for something inside it is still emptied, so the admission rules that protect it must be checked. */
function isEmptied(facts: Facts, entry: Entry): boolean {
  const item = facts.graph.get(entry.uid);
  return !!item && isContainer(entry) && entry.via === 'explicit' && !keptByFlag(facts, item);
}

/**
 * Asks the API server whether it would accept the plan's writes, with access reviews and dry runs. Throws BlockedError
 * to refuse. Otherwise it returns the plan, in which what cannot be deleted directly goes with its Namespace or CRD.
 */
export async function preflight(
  kube: Kube,
  reviews: AccessReviews,
  executionPlan: ExecutionPlan,
  facts: Facts,
  base: PlanBase,
  admission: AdmissionConfig,
): Promise<{ plan: ExecutionPlan; facts: Facts }> {
  // The first step follows, and need not then wait for this.
  renewIdentity(kube);
  const atStake = executionPlan.objects.filter((entry) => entry.action !== 'keep' || isEmptied(facts, entry));
  const [{ denied, grants }, rehearsal] = await Promise.all([
    checkWrites(reviews, executionPlan),
    rehearse(kube, atStake, facts.graph, admission),
  ]);
  const undeletable = new Set(denied.map(({ object }) => object.uid));
  // A refusal that names no webhook or policy comes from RBAC, unless the access review allowed that DELETE.
  const denials = rehearsal.denials.filter(
    ({ denier, entry }) => denier || (entry.action === 'delete' && !undeletable.has(entry.uid)),
  );
  if (denied.length + grants.size + denials.length + rehearsal.skipped === 0) return { plan: executionPlan, facts };

  const { leftToContainer, refusals, notes } = judgeDenials(denials, executionPlan, facts.graph, admission);
  if (rehearsal.skipped > 0)
    notes.push(
      `Admission was checked with dry runs of a sample of the plan, which left out ${count(rehearsal.skipped, 'object')}.`,
    );
  const learnt = { ...facts, grants, undeletable, leftToContainer };
  const adjusted = assemble(learnt, { ...base, notes: [...base.notes, ...notes] });
  const carried = new Set(adjusted.objects.filter((entry) => entry.withContainer).map(({ uid }) => uid));
  refusals.unshift(...refuseDenied(denied.filter(({ object }) => !carried.has(object.uid))));
  if (refusals.length > 0) throw new BlockedError(refusals);
  return { plan: adjusted, facts: learnt };
}
