import type { Item } from '../../kube/item.ts';
import type { Blocker } from '../../model/blocker.ts';
import { address } from '../../model/text.ts';
import { type DiagnosisContext, excerpt } from '../context.ts';
import { conditionsOf, quoteReport, warningsOf } from '../evidence.ts';

/** How AWS, Azure and Google Cloud say that one resource holds another. */
const IN_USE = /DependencyViolation|DeleteConflict|ResourceInUse|VolumeInUse|BucketNotEmpty|InUse\w*CannotBeDeleted/i;

/** What a controller has said of a terminating object: a cloud dependency, or else its last warning or a new condition. */
export async function controllerReport(context: DiagnosisContext, item: Item): Promise<Blocker[]> {
  const warnings = await warningsOf(context, item, item.deletionTimestamp);
  const conditions = conditionsOf(item);
  const held = [...conditions, ...warnings].find((report) => IN_USE.test(report?.message));
  if (held) {
    const message = `the cloud refuses to delete the resource behind it: ${excerpt(held.message)}`;
    return [{ cause: 'cloud-dependency', message, fix: 'In the cloud, remove or detach what that error names.' }];
  }
  const [warning] = warnings;
  const condition = conditions.find(
    ({ message, lastTransitionTime }) =>
      message && Date.parse(lastTransitionTime) >= Date.parse(item.deletionTimestamp ?? ''),
  );
  if (!warning && !condition) return [];
  const message = warning
    ? `its last warning is ${quoteReport(warning)}`
    : `its condition ${condition.type} has become ${condition.status} since its deletion began: ${quoteReport(condition)}`;
  return [{ cause: 'warning', message, fix: context.command('kubectl', `describe ${address(item)}`) }];
}
