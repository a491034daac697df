import * as apps from './apps.ts';
import { cloud } from './cloud.ts';
import { operator, sequence } from './features.ts';
import { appmesh, hypershift, kubeblocks, kymaModule } from './roots.ts';
import { undo, undoable } from './undo.ts';

/** One plain destroy for each target. Joins and revivals use only these. */
export const TARGET_SCENES = { ...apps, kubeblocks, 'kyma-module': kymaModule, appmesh, hypershift };

export const SCENES = { ...TARGET_SCENES, sequence, operator, undoable, undo, cloud };

export type TargetName = keyof typeof SCENES;
