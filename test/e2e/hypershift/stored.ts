import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { loadKey, sealingCodec } from '../../../src/engine/codec.ts';
import { homeOf } from '../../../src/engine/home.ts';
import { engineStatus } from '../../../src/engine/processes.ts';
import type { Sandbox } from '../../support/sandbox.ts';

function payloadsIn(value) {
  if (!value || typeof value !== 'object' || value instanceof Uint8Array) return [];
  return value.metadata?.encoding ? [value] : Object.values(value).flatMap(payloadsIn);
}

/** Every payload of every history on a user's engine, decrypted. */
export async function historyText({ env }: Sandbox): Promise<string> {
  const home = homeOf(env);
  const connection = await Connection.connect({ address: engineStatus(home).address });
  const codec = sealingCodec(loadKey(home));
  const { workflow } = new Client({ connection, dataConverter: { payloadCodecs: [codec] } });
  const texts = [];
  for await (const { workflowId, runId } of workflow.list()) {
    const sealed = payloadsIn(await workflow.getHandle(workflowId, runId).fetchHistory());
    for (const payload of sealed.filter(({ metadata }) => String(metadata.encoding).includes('winddown'))) {
      texts.push(Buffer.from((await codec.decode([payload]))[0].data).toString());
    }
  }
  await connection.close();
  return texts.join('\n');
}

/** Every file in a user's home: the database, the grants and the log. */
export const diskText = ({ folder }: Sandbox): string =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('\n');
