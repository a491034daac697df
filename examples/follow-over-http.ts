// Follows a run through the HTTP API, and carries on if the server restarts.
//   WINDDOWN_API_TOKEN=… node examples/follow-over-http.ts http://127.0.0.1:8080 RUN
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Snapshot } from 'winddown/client';

const [api, run] = process.argv.slice(2);
const headers = { authorization: `Bearer ${process.env.WINDDOWN_API_TOKEN}` };

/** Reads one connection's events. Returns undefined if it ends before the run does. */
async function follow(): Promise<Snapshot | undefined> {
  const response = await fetch(`${api}/v1/runs/${run}/events`, { headers });
  if (response.status >= 400 && response.status < 500) {
    console.error(await response.text());
    process.exit(2);
  }
  if (!response.ok || !response.body) return undefined;
  let event = '';
  for await (const line of createInterface(Readable.from(response.body))) {
    if (line.startsWith('event: ')) event = line.slice('event: '.length);
    if (!line.startsWith('data: ') || event === 'problem') continue;
    const snapshot: Snapshot = JSON.parse(line.slice('data: '.length));
    console.log(snapshot.phase);
    if (event === 'receipt') return snapshot;
  }
  return undefined;
}

for (;;) {
  const receipt = await follow().catch(() => undefined);
  if (receipt) process.exit(receipt.phase === 'succeeded' ? 0 : 1);
  console.error('Reconnecting');
  await sleep(1000);
}
