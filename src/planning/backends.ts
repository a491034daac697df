import type { Item, Json } from '../kube/item.ts';
import type { Graph } from './graph.ts';

export const webhooksOf = ({ body }: Item): Json[] => body?.webhooks ?? [];

/** The Services behind a webhook configuration, an APIService or a CRD's conversion webhook. */
export function backendsOf(graph: Graph, item: Item, webhooks = webhooksOf(item)): Item[] {
  const spec = item.body?.spec;
  const targets: Json[] = [
    spec?.service,
    spec?.conversion?.webhook?.clientConfig?.service,
    ...webhooks.map((webhook) => webhook.clientConfig?.service),
  ];
  return targets.flatMap((service) => (service && graph.named({ ...service, group: '', kind: 'Service' })) || []);
}
