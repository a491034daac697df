import { LRUCache } from 'lru-cache';
import type { Activities } from '../model/activity-calls.ts';
import type { Request } from '../model/request.ts';
import type { ClusterIdentity } from '../model/run.ts';
import { isCloudCluster } from '../targets/cloud-cluster.ts';
import { kindAliasesIn } from '../targets/identity.ts';
import { askWorker } from './ask-worker.ts';
import type { Service } from './service.ts';

const KEPT_MS = 120_000;
const FRESH_MS = 15_000;

type Question = Parameters<Activities['identify']>[0];

/**
 * Asks a worker about the cluster that a request's profile reaches. The worker checks the identity again, and resolves
 * the kinds again, so a stale answer can refuse a run but never misdirect it.
 */
export function identityFromWorkers(service: Service): (request: Request) => Promise<ClusterIdentity> {
  const answers = new LRUCache<string, ClusterIdentity, Question>({
    max: 100,
    ttl: KEPT_MS,
    noDeleteOnFetchRejection: true,
    fetchMethod: (_key, _stale, { context }) => askWorker(service, 'identify', context),
  });
  return async ({ profile, cloudProfile, target }) => {
    const inCloud = isCloudCluster(target) ? { target, cloudProfile } : undefined;
    const question = { profile, spellings: kindAliasesIn(target), inCloud };
    const key = JSON.stringify(question);
    const leftMs = answers.getRemainingTTL(key);
    // An answer that is getting old is renewed in the background, so that starts do not queue behind busy workers.
    const renewal = { forceRefresh: leftMs < KEPT_MS - FRESH_MS, allowStale: leftMs > 0 };
    const answer = await answers.forceFetch(key, { ...renewal, context: question });
    // The kind that is missing may be installed in a moment.
    if (Object.keys(answer.kinds).length < question.spellings.length) answers.delete(key);
    return answer;
  };
}
