import { awsSpec } from '../../e2e/hypershift/specs.ts';
import type { Fault } from '../../support/api-proxy.ts';
import { isChange } from '../../support/aws/fault-proxy.ts';
import * as parts from '../../support/aws/parts.ts';
import { standing } from '../../support/aws/standing.ts';
import { type Call, type Handler, refusal } from '../../support/aws/wire.ts';
import { unique } from '../../support/cluster.ts';
import type { Lab } from '../lab.ts';
import { hostedCluster } from './roots.ts';
import type { Scene, Strike } from './scene.ts';

const isThrottling = (fault: Fault) => typeof fault === 'object' && fault.status === 429;
const answerFor = (call: Call, fault: Fault) =>
  isThrottling(fault) ? refusal(call, 'Throttling') : refusal(call, 'InternalError', 500);

const handlerFor =
  (strike: Strike): Handler =>
  async (call, next) => {
    const before = await strike(`cloud:${isChange(call) ? call.action : 'read'}`);
    if (before && (typeof before === 'string' || 'status' in before)) return answerFor(call, before);
    const answer = await next(call);
    const after = before && (await before.after?.(answer.status));
    return after ? answerFor(call, after) : answer;
  };

/** A hosted cluster on AWS, beside a neighbour with a longer name. Its volume's reclaim policy is unknown, so it stays. */
export async function cloud(lab: Lab): Promise<Scene> {
  const { admin, proxy, env } = await lab.aws();
  const infraId = unique('shop');
  const vpc = await parts.createVpc(admin, infraId);
  const subnet = await parts.createSubnet(admin, vpc);
  const doomed = [vpc, subnet, await parts.createInstance(admin, subnet, infraId)];
  doomed.push(await parts.createRole(admin, `${infraId}-worker-role`, infraId));
  const survivors = [await parts.createVolume(admin, infraId), await parts.createVpc(admin, `${infraId}-2`)];
  return {
    ...(await hostedCluster(lab, 'aws', { infraID: infraId, ...awsSpec() })),
    cloud: {
      env: { ...env, AWS_ACCESS_KEY_ID: infraId },
      intercept: (strike) => proxy.intercept(({ accessKeyId }) => accessKeyId === infraId, handlerFor(strike)),
    },
    async verify({ phase, cloud: listed }) {
      proxy.calls.length = 0;
      const left = await standing(admin, [...doomed, ...survivors]);
      const outcomeOf = (id: string) => listed.find((resource) => resource.id === id)?.outcome ?? 'missing';
      const isUntrue = (id: string) =>
        left.includes(id)
          ? phase === 'succeeded' || outcomeOf(id) === 'deleted'
          : phase === 'succeeded' && outcomeOf(id) !== 'deleted';
      return [
        ...survivors.filter((id) => !left.includes(id)).map((id) => `survivors: ${id} was lost`),
        ...doomed.filter(isUntrue).map((id) => `receipt: the run is ${phase}, and has ${id} ${outcomeOf(id)}`),
      ];
    },
  };
}
