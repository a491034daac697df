import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:http2';
import pMap from 'p-map';
import type { KubeObject } from '../test/support/cluster.ts';
import type { Lab } from './lab.ts';

/** The least that any tool must do: bare DELETEs, 64 at a time on one connection, and for finalizers a watch. */
export async function deleteBare({ controlPlane, cluster }: Lab, layers: KubeObject[][]): Promise<void> {
  const session = connect(controlPlane.server, { ca: controlPlane.ca });
  const remove = async ({ apiVersion, kind, metadata }: KubeObject) => {
    const base = apiVersion.includes('/') ? '/apis' : '/api';
    const stream = session.request({
      ':method': 'DELETE',
      ':path': `${base}/${apiVersion}/namespaces/${metadata.namespace}/${kind.toLowerCase()}s/${metadata.name}`,
      authorization: `Bearer ${controlPlane.token}`,
    });
    const [headers] = await once(stream, 'response');
    assert.equal(headers[':status'], 200);
    await once(stream.resume(), 'end');
  };

  const { apiVersion, kind, metadata } = layers[0][0];
  const stop = new AbortController();
  const events =
    metadata.finalizers && cluster.watch(apiVersion, kind, { namespace: metadata.namespace, signal: stop.signal });
  await events?.next();
  for (const layer of layers) {
    await pMap(layer, remove, { concurrency: 64 });
    for (let left = events ? layer.length : 0; left > 0; ) if ((await events.next()).value.type === 'DELETED') left--;
  }
  await events?.return();
  session.close();
}
