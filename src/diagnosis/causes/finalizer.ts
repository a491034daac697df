import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { fixFor } from '../../model/fix.ts';
import { describe } from '../../model/ref.ts';
import { address, quote } from '../../model/text.ts';
import { isWinddownFinalizer } from '../../planning/knowledge/finalizers.ts';
import { fixFromTemplate } from '../../planning/knowledge/fix-template.ts';
import { isContainer } from '../../planning/observe/kinds.ts';
import { CRD_FINALIZER, finalizersOf, NAMESPACE_FINALIZER } from '../contents.ts';
import type { Descend, DiagnosisContext } from '../context.ts';
import { builtInReasons } from './built-in-finalizers.ts';
import { controllerReport } from './cloud-dependency.ts';
import { controllerOf } from './controller.ts';
import { laterWave } from './later-wave.ts';
import { terminatingRelatives } from './related.ts';

const managerOf = ({ body }: Item, finalizer: string): string | undefined =>
  body?.metadata.managedFields?.find(
    ({ fieldsV1 }) => fieldsV1?.['f:metadata']?.['f:finalizers']?.[`v:${JSON.stringify(finalizer)}`],
  )?.manager;

/** The patch's `test` operations make it fail rather than change a recreated object or remove another finalizer. */
function stripCommand(context: DiagnosisContext, item: Item, finalizer: string): string {
  if (isContainer(item) && finalizersOf(item).some((each) => each === NAMESPACE_FINALIZER || each === CRD_FINALIZER)) {
    return `Wait until the ${item.kind} is empty, then check again. Anything left in it would reappear in a new ${item.kind} of the same name.`;
  }
  const { run, isOwn } = context.options;
  if (run && isOwn?.(item)) return `winddown force ${run} --finalizer ${quote(finalizer)}`;
  const at = item.finalizers.indexOf(finalizer);
  // kubectl cannot patch the finalizers in a Namespace's spec. A run can force them, once it has blocked.
  if (at < 0) return context.command('winddown', `destroy ${address(item)} --grace-period 10s`);
  const path = `/metadata/finalizers/${at}`;
  const patch = [
    { op: 'test', path: '/metadata/uid', value: item.uid },
    { op: 'test', path, value: finalizer },
    { op: 'remove', path },
  ];
  return context.command('kubectl', `patch ${address(item)} --type=json -p ${quote(JSON.stringify(patch))}`);
}

async function reasonsFor(
  context: DiagnosisContext,
  item: Item,
  finalizer: string,
  manager: string | undefined,
  descend: Descend,
): Promise<Blocker[]> {
  if (manager === 'winddown' || isWinddownFinalizer(finalizer)) {
    const message =
      'a winddown run removes it once its cleanup is done; if that run was cancelled, run the same destroy again';
    return [{ cause: 'cleanup-owed', message, fix: 'winddown list' }];
  }
  const builtIn = await builtInReasons(context, item, finalizer, descend);
  if (builtIn) return builtIn;
  const found = await Promise.all([
    terminatingRelatives(context, item, descend),
    controllerReport(context, item),
    controllerOf(context, item, finalizer, manager),
  ]);
  const reasons = found.flat();
  const known = context.knowledge.finalizerNamed(finalizer);
  if (known) {
    const message = `${known.controller} removes it once ${known.waitsFor}`;
    const fix = fixFor(fixFromTemplate(known.advice, item), context.clusterNames);
    reasons.push({ cause: 'finalizer', message, fix });
  }
  return [...reasons, ...laterWave(context, item, reasons)];
}

/** A finalizer that only its own controller can account for. */
export async function heldByFinalizer(
  context: DiagnosisContext,
  item: Item,
  finalizer: string,
  descend: Descend,
): Promise<Blocker> {
  const manager = managerOf(item, finalizer);
  return {
    cause: 'finalizer',
    message: `${describe(item)} is held by finalizer ${finalizer}${manager ? `, set by ${manager}` : ''}`,
    fix: stripCommand(context, item, finalizer),
    risk:
      context.knowledge.finalizerNamed(finalizer)?.risk ??
      `The cleanup behind ${finalizer} is skipped, so resources in the cluster or in a cloud may leak.`,
    because: await reasonsFor(context, item, finalizer, manager, descend),
  };
}
