import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { loadHistory } from '../../src/cli/history-source.ts';
import { parseExport } from '../../src/history/format.ts';
import { renderPage } from '../../src/history/page.ts';
import { toTimeline } from '../../src/history/timeline.ts';
import { InputError } from '../../src/model/errors.ts';
import { replay } from '../support/replay.ts';
import { offline, recorded, textOf } from './recorded.ts';

const seed = 6;
const whole = textOf('continued-as-new').trimEnd();
const rejects = (text) => void expect(() => parseExport(text)).toThrow(InputError);

it('rejects a file cut at any byte', async () => {
  await fc.assert(
    fc.property(fc.nat(whole.length - 1), (length) => rejects(whole.slice(0, length))),
    { seed },
  );
});

it('rejects well-formed JSON that lacks events or executions', async () => {
  const cut = fc.property(fc.nat(), fc.nat(), fc.constantFrom('tail', 'event', 'execution'), (first, second, what) => {
    const history = JSON.parse(whole);
    const at = first % history.executions.length;
    const { events } = history.executions[at];
    if (what === 'execution') history.executions.splice(at, 1);
    else events.splice(second % events.length, what === 'tail' ? events.length : 1);
    rejects(JSON.stringify(history));
  });
  await fc.assert(cut, { seed, numRuns: 60 });
});

it.for([
  ['of an unknown type', (event) => Object.assign(event, { eventType: 'text' })],
  ['that answers no task', (event) => Object.assign(event, { workflowTaskCompletedEventAttributes: {} })],
])('rejects an event %s', ([, damage]) => {
  const history = JSON.parse(whole);
  const event = history.executions[0].events.find((each) => each.workflowTaskCompletedEventAttributes);
  damage(event);
  expect(() => parseExport(JSON.stringify(history))).toThrow(`event ${event.eventId} of execution 1 is malformed`);
});

it('rejects any other text', async () => {
  const headed = fc.object().map((rest) => JSON.stringify({ ...rest, format: 'winddown-history', version: 1 }));
  await fc.assert(fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.json(), headed), rejects), {
    seed,
    numRuns: 300,
  });
});

it('puts any damage inside an event down to the file, or reads past it', async () => {
  const junk = fc.constantFrom(undefined, null, 7, 'text', [], {});
  const damage = fc.asyncProperty(
    fc.nat(),
    fc.array(fc.nat(), { minLength: 1, maxLength: 7 }),
    junk,
    async (at, path, value) => {
      const history = recorded('cancelled');
      const { events } = history.executions[0];
      let [parent, key] = [events, at % events.length];
      for (const turn of path) {
        const keys = typeof parent[key] === 'object' ? Object.keys(parent[key] ?? {}) : [];
        if (keys.length > 0) [parent, key] = [parent[key], keys[turn % keys.length]];
      }
      parent[key] = value;
      try {
        const parsed = parseExport(JSON.stringify(history));
        renderPage(toTimeline(parsed));
        await replay(parsed);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    },
  );
  await fc.assert(damage, { seed, numRuns: 15 });
});

it.concurrent.for([
  ['cut short', whole.slice(0, whole.length / 2), 'truncated'],
  ['a manifest', '{"apiVersion":"v1","kind":"ConfigMap"}', 'this is not a history'],
  ['newer', whole.replace('"version":1', '"version":2'), 'needs a newer winddown'],
  ["another workflow's", whole.replaceAll('{"name":"destroy"}', '{"name":"billing"}'), 'start of a run'],
])('replay exits 2 for a file that is %s', async ([, input, reason]) => {
  const { code, stdout, stderr } = await offline.run(['replay', '-'], { input });
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining(reason)]);
});

it.concurrent.for(['missing.json', '.'])('history exits 2 for the path %s', async (path) => {
  const { code, stderr } = await offline.run(['history', path]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(path)]);
});

it('reads a file that was saved with a byte-order mark', async ({ onTestFinished }) => {
  const path = join(tmpdir(), `winddown-${crypto.randomUUID()}.json`);
  writeFileSync(path, `\uFEFF${whole}`);
  onTestFinished(() => rmSync(path));
  expect(await loadHistory(path)).toEqual(parseExport(whole));
});
