import type { Target, TargetOf } from '../../model/targets.ts';
import type { Scope, TargetContext, TargetPlanner } from '../scope.ts';
import { appmesh } from './appmesh.ts';
import { helm } from './helm.ts';
import { hypershift } from './hypershift.ts';
import { inventory } from './inventory.ts';
import { kubeblocks } from './kubeblocks.ts';
import { kymaModule } from './kyma-module.ts';
import { manifests } from './manifests.ts';
import { namespace } from './namespace.ts';
import { objects } from './objects.ts';
import { selector } from './selector.ts';

const TARGETS: { [Type in Target['type']]: TargetPlanner<TargetOf<Type>> } = {
  hypershift,
  appmesh,
  kubeblocks,
  'kyma-module': kymaModule,
  helm,
  inventory,
  manifests,
  namespace,
  objects,
  selector,
};

export function scopeOf(context: Omit<TargetContext, 'namespace'>): Promise<Scope> {
  const { target } = context.request;
  const planner = TARGETS[target.type] as TargetPlanner<Target>;

  const given = 'namespace' in target ? target.namespace : undefined;
  return planner(target, { ...context, namespace: given ?? context.cluster.namespace });
}
