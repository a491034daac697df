import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { sealingCodec } from '../../src/engine/codec.ts';

const plain = (json) => ({ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from(json) });

it("reads the server's note on a cancelled activity as nothing, and takes no other unsealed payload", async () => {
  const codec = sealingCodec(randomBytes(32));
  const [decoded] = await codec.decode([plain('"ACTIVITY_ID_NOT_STARTED"')]);
  expect(decoded).toEqual({ metadata: { encoding: Buffer.from('binary/null') } });
  await expect(codec.decode([plain('"ACTIVITY_ID_NOT_STARTED" ')])).rejects.toThrow('not sealed');
});
