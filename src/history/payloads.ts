import type { Payload } from '@temporalio/common';
import { type JSONPayload, JSONToPayload, payloadToJSON } from '@temporalio/common/proto-utils';

type Fields = Record<string, unknown>;

const JSON_ENCODING = 'json/plain';

const isFields = (node: unknown): node is Fields => typeof node === 'object' && node !== null;
const isPayload = (node: Fields): boolean => isFields(node.metadata) && typeof node.metadata.encoding === 'string';

async function openPayload(stored: JSONPayload, decode: (payload: Payload) => Promise<Payload>): Promise<unknown> {
  // What the codec refuses was written by the server or by a stranger, and is passed on as it is.
  const payload = await decode(JSONToPayload(stored)).catch(() => undefined);
  if (!payload) return stored;
  const { encoding = [], ...more } = payload.metadata ?? {};
  if (Buffer.from(encoding).toString() !== JSON_ENCODING || Object.keys(more).length > 0) return payloadToJSON(payload);
  try {
    return { json: JSON.parse(Buffer.from(payload.data ?? []).toString()) };
  } catch {
    return payloadToJSON(payload);
  }
}

/**
 * Writes out the payloads in a history's JSON, and puts sealed failure messages back in place. Stack traces are
 * dropped: they hold the paths of the machine that ran the worker.
 */
export async function toReadable(node: unknown, decode: (payload: Payload) => Promise<Payload>): Promise<unknown> {
  if (Array.isArray(node)) return Promise.all(node.map((each) => toReadable(each, decode)));
  if (!isFields(node)) return node;
  if (isPayload(node)) return openPayload(node, decode);
  const entries = Object.entries(node).map(async ([key, value]) => [key, await toReadable(value, decode)]);
  const { stackTrace, encodedAttributes, ...fields } = Object.fromEntries(await Promise.all(entries));
  return encodedAttributes?.json ? { ...fields, message: encodedAttributes.json.message } : fields;
}

/** Back to the JSON that Temporal's own tools read. */
export function toTemporalJson(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(toTemporalJson);
  if (!isFields(node)) return node;
  if ('json' in node) {
    const data = Buffer.from(JSON.stringify(node.json)).toString('base64');
    return { metadata: { encoding: btoa(JSON_ENCODING) }, data };
  }
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, toTemporalJson(value)]));
}
