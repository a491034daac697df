import { unreachableWebhookIn } from '../../kube/errors.ts';
import type { Item, Json } from '../../kube/item.ts';
import { matchesSelector } from '../../kube/labels.ts';
import type { Blocker } from '../../model/blocker.ts';
import { describe } from '../../model/ref.ts';
import { address, quote } from '../../model/text.ts';
import { webhooksOf } from '../../planning/observe/backends.ts';
import { isNamespace } from '../../planning/observe/kinds.ts';
import { hasRuleFor } from '../../planning/preflight/admission-config.ts';
import { backendOf } from '../backend.ts';
import { type DiagnosisContext, excerpt } from '../context.ts';

const GROUP = 'admissionregistration.k8s.io';
const KINDS = ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration'];
const FAIL_OPEN_RISK = 'While the webhook is down, every request that it would check or change goes through as it is.';

/** Taking a finalizer off is an update. */
const operationOn = (item: Item): string =>
  item.deletionTimestamp && item.finalizers.length > 0 ? 'UPDATE' : 'DELETE';

const NAME_LABEL = 'kubernetes.io/metadata.name';

/** Most namespace selectors do, and then the Namespace need not be read. */
const selectsByNameAlone = ({ matchLabels = {}, matchExpressions = [] }: Json = {}): boolean =>
  [...Object.keys(matchLabels), ...matchExpressions.map(({ key }: Json) => key)].every((key) => key === NAME_LABEL);

async function intercepts(context: DiagnosisContext, webhook: Json, item: Item): Promise<boolean> {
  if (webhook.failurePolicy === 'Ignore' || !hasRuleFor(webhook, operationOn(item), item)) return false;
  if (!matchesSelector(webhook.objectSelector, item.labels)) return false;
  if (!item.namespace) return !isNamespace(item) || matchesSelector(webhook.namespaceSelector, item.labels);
  const namespace =
    !selectsByNameAlone(webhook.namespaceSelector) &&
    (await context.get({ group: '', kind: 'Namespace', namespace: '', name: item.namespace }));
  const labels = typeof namespace === 'object' ? namespace.labels : { [NAME_LABEL]: item.namespace };
  return matchesSelector(webhook.namespaceSelector, labels);
}

/** The patch's `test` operations make it fail rather than change another webhook if the list has changed. */
function failOpen(context: DiagnosisContext, configuration: Item, at: number, name: string): string {
  const patch = [
    { op: 'test', path: `/webhooks/${at}/name`, value: name },
    { op: 'replace', path: `/webhooks/${at}/failurePolicy`, value: 'Ignore' },
  ];
  return context.command('kubectl', `patch ${address(configuration)} --type=json -p ${quote(JSON.stringify(patch))}`);
}

/** Fail-closed webhooks that intercept this object's deletion, and that have no backend or that `failure` names. */
export async function admissionWebhooks(context: DiagnosisContext, item: Item, failure = ''): Promise<Blocker[]> {
  // The API server never calls a webhook about webhooks.
  if (item.group === GROUP && KINDS.includes(item.kind)) return [];
  const failing = unreachableWebhookIn(failure);
  const lists = await Promise.all(KINDS.map((kind) => context.list({ group: GROUP, kind })));
  const act = operationOn(item) === 'UPDATE' ? 'have a finalizer removed' : 'be deleted';
  const blockers: Blocker[] = [];
  for (const configuration of lists.flatMap((items) => items ?? [])) {
    for (const [at, webhook] of webhooksOf(configuration).entries()) {
      if (!(await intercepts(context, webhook, item))) continue;
      const backend = await backendOf(context, webhook.clientConfig?.service);
      if (!backend.dead && webhook.name !== failing) continue;
      // Its CEL conditions are not evaluated here.
      const can = webhook.matchConditions?.length && webhook.name !== failing ? 'may not be able to' : 'cannot';
      const error = backend.dead ? '' : `, and that fails: ${excerpt(failure)}`;
      blockers.push({
        cause: 'admission-webhook',
        message: `${describe(item)} ${can} ${act}: fail-closed webhook ${webhook.name} of ${describe(configuration)} calls ${backend.text}${error}`,
        fix: failOpen(context, configuration, at, webhook.name),
        risk: FAIL_OPEN_RISK,
        because: backend.because,
      });
    }
  }
  if (blockers.length > 0 || !failing || lists.every(Boolean)) return blockers.slice(0, 3);
  return [
    {
      cause: 'admission-webhook',
      message: `${describe(item)} cannot ${act}: ${excerpt(failure)}`,
      fix: `Have an administrator bring back webhook ${failing}: these credentials cannot read its configuration.`,
    },
  ];
}

/** Every fail-closed webhook that has nothing behind it. */
export async function deadWebhooks(context: DiagnosisContext): Promise<Blocker[]> {
  const lists = await Promise.all(KINDS.map((kind) => context.list({ group: GROUP, kind })));
  const check = async (configuration: Item, webhook: Json, at: number): Promise<Blocker[]> => {
    if (webhook.failurePolicy === 'Ignore') return [];
    const { dead, text, because } = await backendOf(context, webhook.clientConfig?.service);
    if (!dead) return [];
    const message = `fail-closed webhook ${webhook.name} of ${describe(configuration)} calls ${text}, so the requests that it intercepts fail`;
    const fix = failOpen(context, configuration, at, webhook.name);
    return [{ cause: 'admission-webhook', message, fix, risk: FAIL_OPEN_RISK, because }];
  };
  const checks = lists
    .flatMap((items) => items ?? [])
    .flatMap((configuration) => webhooksOf(configuration).map((webhook, at) => check(configuration, webhook, at)));
  return (await Promise.all(checks)).flat();
}
