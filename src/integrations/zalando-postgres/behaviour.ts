// The operator's settings are known only if they are in an OperatorConfiguration. Those in a ConfigMap are not read.

import type { Item, Json } from '../../kube/item.ts';
import type { Reader } from '../../kube/reader.ts';
import type { Blocker } from '../../model/blocker.ts';
import { fixWithCommand } from '../../model/fix.ts';
import { describe, describeSome, kindKey } from '../../model/ref.ts';
import { quote } from '../../model/text.ts';
import type { Decisions, PlanContext, RuleRefusal } from '../../planning/context.ts';
import type { Behaviour } from '../../planning/knowledge/behaviour.ts';
import { isClaim, isSecret, isService, isWorkload, kindTest } from '../../planning/observe/kinds.ts';
import type { Link } from '../../planning/observe/links.ts';
import { CONFIGURATION, POSTGRESQL } from './integration.ts';

const isPostgresql = kindTest(POSTGRESQL);
const isConfiguration = kindTest(kindKey(CONFIGURATION));

const observe = async (reader: Reader, candidates: Item[]): Promise<Item[]> =>
  candidates.some(isPostgresql) ? reader.optional(CONFIGURATION, { full: true }) : [];

/** Nothing says which configuration governs a cluster, so a setting counts only if all of them agree. */
function setting({ graph }: PlanContext, name: string): Json {
  const values = new Set(graph.ofKind(isConfiguration).map(({ body }) => body?.configuration?.kubernetes?.[name]));
  return values.size === 1 ? [...values][0] : undefined;
}

function spares({ leader, follower }: Link, context: PlanContext): boolean {
  if (!isPostgresql(leader)) return false;
  // The configuration is not read again once the cluster is gone, so the earlier plan decides.
  if (!context.graph.get(leader.uid)) return context.previous.get(follower.uid)?.via !== 'owner';
  if (isClaim(follower)) return setting(context, 'enable_persistent_volume_claim_deletion') === false;
  return isSecret(follower) && setting(context, 'enable_secrets_deletion') === false;
}

/** Without these annotations the operator ignores the deletion, and the database runs on without its resource. */
function protects(item: Item, context: PlanContext): Blocker | undefined {
  if (!isPostgresql(item) || item.deletionTimestamp || setting(context, 'enable_owner_references')) return undefined;
  const today = new Date().toISOString().slice(0, 10);
  const missing = [
    { key: setting(context, 'delete_annotation_name_key'), value: item.name, written: quote(item.name) },
    { key: setting(context, 'delete_annotation_date_key'), value: today, written: '$(date -u +%F)' },
  ].filter(({ key, value }) => key && item.annotations[key] !== value);
  if (missing.length === 0) return undefined;
  const annotations = missing.map(({ key, written }) => `${quote(key)}=${written}`).join(' ');
  return {
    cause: 'protected',
    message: `${describe(item)} lacks the annotations by which its operator wants a deletion to be confirmed`,
    ...fixWithCommand(
      '',
      'kubectl',
      `annotate --overwrite ${quote(`postgresql/${item.name}`)} -n ${quote(item.namespace)} ${annotations}`,
    ),
  };
}

/** The operator makes these again at its next resync, which may be long after the run has ended. */
function refuse({ graph, request, isReplan }: PlanContext, { toDelete }: Decisions): RuleRefusal[] {
  if (request.allowManaged || isReplan) return [];
  const staying = graph.ofKind(isPostgresql).filter((item) => !toDelete.has(item.uid) && !item.deletionTimestamp);
  return staying.flatMap((cluster): RuleRefusal[] => {
    const followers = graph.linksToFollowers(cluster.uid).map(({ follower }) => follower);
    const restored = followers.filter((item) => toDelete.has(item.uid) && (isWorkload(item) || isService(item)));
    if (restored.length === 0) return [];
    const message = `the operator of ${describe(cluster)} would restore ${describeSome(restored)}`;
    return [
      {
        cause: 'managed',
        about: [cluster, ...restored],
        message,
        fix: 'Delete the postgresql instead, or pass --allow-managed.',
      },
    ];
  });
}

export const zalandoPostgres: Behaviour = { observe, spares, protects, refuse };
