import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it } from 'vitest';
import { accepts, reservePort } from '../../src/engine/ports.ts';

async function listenBriefly(port: number): Promise<number> {
  const server = createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const bound = server.address().port;
  await once(server.close(), 'close');
  return bound;
}

it('keeps a reserved port from programs that ask for any, and leaves it to one that names it', async () => {
  const reserved = await Promise.all(Array.from({ length: 50 }, reservePort));

  // Without the reservation, Linux would give away about twenty of these.
  const given = [];
  while (given.length < 3000) given.push(await listenBriefly(0));

  expect(given.filter((port) => reserved.includes(port))).toEqual([]);
  expect(await accepts(reserved[0])).toBe(false);
  expect(await listenBriefly(reserved[0])).toBe(reserved[0]);
});
