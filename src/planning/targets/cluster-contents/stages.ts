import type { TeardownStage } from '../../../model/integration.ts';
import { TIER } from '../../../model/steps.ts';

/** Whatever has no stage here keeps the tier that it has in any plan. */
export const STAGE = {
  stop: TIER.root,
  /** Before the Services, which their controllers may have made for them. */
  routes: TIER.custom - 4,
  loadBalancers: TIER.custom - 2,
  /** Operators that would put back what they made, once their custom resources are gone. */
  makers: TIER.admission + 2,
  claims: TIER.claims,
  /** Controllers that have a disk or a load balancer of their own. Their claims follow them. */
  controllerOwners: TIER.operators - 1,
  operators: TIER.operators,
  storageDrivers: TIER.operators + 2,
  afterVolumes: TIER.operators + 6,
  /** For controllers that clean up at intervals, and so need their nodes a while longer. */
  waits: TIER.config + 2,
  nodes: TIER.config + 4,
  afterNodes: TIER.config + 6,
} as const satisfies Record<TeardownStage, number> & Record<string, number>;
