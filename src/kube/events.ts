import { apiVersionOf, type Ref } from '../model/ref.ts';
import type { Kube } from './kube.ts';

const EVENTS = { group: '', version: 'v1', kind: 'Event', resource: 'events' };

/** Best effort: an Event that cannot be written is dropped. */
export async function emitEvent(
  kube: Kube,
  object: Ref,
  { type, reason, message }: { type: 'Normal' | 'Warning'; reason: string; message: string },
): Promise<void> {
  const { kind, namespace, name, uid } = object;
  const now = new Date().toISOString();
  const event = {
    metadata: { generateName: `${name.replace(/[^a-z0-9]+/g, '-').slice(0, 50)}-` },
    involvedObject: { apiVersion: apiVersionOf(object), kind, namespace, name, uid },
    type,
    reason,
    message: message.slice(0, 1000),
    source: { component: 'winddown' },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  await kube.create(EVENTS, namespace || 'default', event).catch(() => {});
}
