import { UNDO_KNOWLEDGE } from '../../integrations/undo.ts';
import type { Item } from '../../kube/item.ts';
import { ownerKind } from '../../kube/item.ts';
import { HOOK_RUN_ANNOTATION } from '../../model/steps.ts';
import { isClaim, isEndpoints, isVolume, isWorkload, kindTest } from '../observe/kinds.ts';
import { isFinished } from '../observe/usage.ts';

const isEvent = kindTest('Event', 'Event.events.k8s.io');
const isRemadeByOwner = kindTest('Pod', 'EndpointSlice.discovery.k8s.io');
const ENDPOINTS_KEYS = ['endpoints.kubernetes.io/managed-by', 'endpoints.kubernetes.io/last-change-trigger-time'];

function isRemade(item: Item): boolean {
  if (isEndpoints(item)) return ENDPOINTS_KEYS.some((key) => key in item.labels || key in item.annotations);
  if (!item.group && item.kind === 'ConfigMap') return item.name === 'kube-root-ca.crt';
  const controller = item.owners.find((owner) => owner.controller);
  if (!controller) return false;
  if (isClaim(item)) return controller.kind === 'Pod';
  const isOfWorkload = ['apps', 'batch'].includes(item.group) && isWorkload(ownerKind(controller));
  return isOfWorkload || isRemadeByOwner(item);
}

/** Why an undo does not create this saved object again, if it does not. */
export function reasonToSkip(item: Item): string | undefined {
  if (isEvent(item)) return 'it only reports what happened';
  if (isFinished(item)) return 'it had finished, and would run again';
  if (HOOK_RUN_ANNOTATION in item.annotations) return 'the run made it for a hook';
  if (isRemade(item)) return 'its controller recreates it';
  const isProvisioned = isVolume(item) && 'pv.kubernetes.io/provisioned-by' in item.annotations;
  if (isProvisioned && item.body?.spec.persistentVolumeReclaimPolicy === 'Delete')
    return 'its storage was deleted with it';
  return UNDO_KNOWLEDGE.map((known) => known.reasonToSkip?.(item)).find(Boolean);
}
