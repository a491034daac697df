import { hasCondition, type Item } from '../../kube/item.ts';
import { isUnreadable, type Reader } from '../../kube/reader.ts';
import type { Blocker } from '../../model/blocker.ts';
import { BlockedError } from '../../model/errors.ts';
import { fixWithCommand } from '../../model/fix.ts';
import { describe, type GroupKind } from '../../model/ref.ts';
import { address } from '../../model/text.ts';
import { isNamespace } from '../../planning/observe/kinds.ts';
import type { Member } from '../../planning/targets/scope.ts';
import { type FoundHook, HELM_HOOK, runsToCompletion } from './hooks.ts';

const JOBS_AND_PODS = [
  { group: 'batch', kind: 'Job' },
  { group: '', kind: 'Pod' },
];

/** How a hook's Job or Pod has ended, if it has. */
export function resultOf(item: Item): 'succeeded' | 'failed' | undefined {
  const reached = (phase: string, condition: string): boolean =>
    item.kind === 'Pod' ? item.body?.status?.phase === phase : hasCondition(item, condition);
  return reached('Failed', 'Failed') ? 'failed' : reached('Succeeded', 'Complete') ? 'succeeded' : undefined;
}

const isHook = (item: Item): boolean => HELM_HOOK in item.annotations;

/** The item must have its body. */
export const isRunningHook = (item: Item): boolean =>
  runsToCompletion(item) && isHook(item) && !item.deletionTimestamp && !resultOf(item);

export const hookRunning = (item: Item): Blocker => ({
  cause: 'hook-running',
  message: `hook ${describe(item)} is still running, so Helm or another run may be working on this release`,
  ...fixWithCommand('Let it finish first. If it is stuck', 'winddown', `destroy ${address(item)}`),
});

/** The hook objects of one kind whose names begin with `prefix`, with their bodies. */
async function listHooks(reader: Reader, kind: GroupKind, namespace: string, prefix = ''): Promise<Item[]> {
  const type = reader.catalog.find(kind);
  if (!type) return [];
  const items = await reader.list(type, { namespace }).catch((error: unknown) => {
    // Running a hook needs no permission to list, and the rules refuse a Namespace whose contents cannot be listed.
    if (!isUnreadable(error, type)) throw error;
    return [];
  });
  const hooks = items.filter((item) => isHook(item) && item.name.startsWith(prefix));
  return (await Promise.all(hooks.map((item) => reader.get(item)))).filter((item) => !!item);
}

/**
 * Throws BlockedError while a hook is running that this run would replace, start a second time, or delete with one of
 * the release's Namespaces. An uninstall on another machine shares no lock with this one, so its hook is the only sign.
 */
export async function refuseRunningHooks(reader: Reader, hooks: FoundHook[], members: Member[]): Promise<void> {
  const generated = hooks.filter((hook) => hook.generated && runsToCompletion(hook));
  const namespaces = members.filter(({ item, action }) => isNamespace(item) && action !== 'keep');
  const listed = await Promise.all([
    ...generated.map((hook) => listHooks(reader, hook, hook.namespace, hook.name.slice(0, 58))),
    ...namespaces.flatMap(({ item }) => JOBS_AND_PODS.map((kind) => listHooks(reader, kind, item.name))),
  ]);
  const running = [...hooks.flatMap(({ earlier }) => earlier ?? []), ...listed.flat()].find(isRunningHook);
  if (running) throw new BlockedError(hookRunning(running));
}
