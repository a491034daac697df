import { appmesh } from '../integrations/appmesh/target.ts';
import { inventory } from '../integrations/cli-utils/target.ts';
import { eks } from '../integrations/eks/target.ts';
import { helm } from '../integrations/helm/target.ts';
import { hypershift } from '../integrations/hypershift/target.ts';
import { kapp } from '../integrations/kapp/target.ts';
import { kubeblocks } from '../integrations/kubeblocks/target.ts';
import { kymaModule } from '../integrations/kyma/target.ts';
import { olm } from '../integrations/olm/target.ts';
import { clusterContents } from '../planning/targets/cluster-contents/target.ts';
import { manifests } from '../planning/targets/manifests/target.ts';
import { namespace } from '../planning/targets/namespace/target.ts';
import { objects } from '../planning/targets/objects/target.ts';
import { selector } from '../planning/targets/selector/target.ts';

/** Every type of target, in the order in which help and error messages list them. */
export const TARGETS = [
  manifests,
  selector,
  objects,
  namespace,
  helm,
  inventory,
  kubeblocks,
  kymaModule,
  appmesh,
  hypershift,
  kapp,
  olm,
  clusterContents,
  eks,
] as const;

/** The client's options that the targets' `environment.ignoredBy` name. */
export type { HelmClientOptions as ToolEnvironmentOptions } from '../integrations/helm/environment.ts';
