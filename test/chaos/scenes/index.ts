import * as apps from './apps.ts';
import { appmesh, hypershift, kubeblocks, kymaModule } from './roots.ts';

export const SCENES = { ...apps, kubeblocks, 'kyma-module': kymaModule, appmesh, hypershift };

export type TargetName = keyof typeof SCENES;
