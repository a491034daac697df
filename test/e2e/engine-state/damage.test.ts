import { hash, randomBytes } from 'node:crypto';
import { cpSync, globSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { homeOf } from '../../../src/engine/home.ts';
import { controlPlane, eventually } from '../../support/e2e.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { detach, gatedApp, receiptOf } from '../spine/fixtures.ts';

const own = await Sandbox.create(controlPlane.kubeconfig);
const home = homeOf(own.env);
const { database, key } = home;
const backup = join(own.folder, 'backup');
const app = await gatedApp();
let run: string;

beforeAll(async () => {
  run = await detach(own, ...app.target);
  await app.halfWay();
  await own.run(['engine', 'stop']);
  rmSync(home.socket, { force: true });
  cpSync(home.folder, backup, { recursive: true });
  await app.open();
});
beforeEach(() => {
  for (const path of globSync(join(home.folder, '*'))) rmSync(path, { recursive: true });
  cpSync(backup, home.folder, { recursive: true });
});
afterAll(() => own.remove());

/** Moves the write-ahead log into the database, as the server does from time to time. */
function checkpoint() {
  const open = new DatabaseSync(database);
  open.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  open.close();
}

function overwriteMiddle() {
  checkpoint();
  const bytes = readFileSync(database);
  writeFileSync(database, bytes.fill(7, bytes.length / 2, bytes.length / 2 + 8192));
}

/** Reading may leave SQLite's index of the log, and an empty log. */
const contents = () =>
  globSync(join(home.folder, '**'))
    .filter((path) => statSync(path).isFile() && statSync(path).size > 0 && !/(\.log|-shm)$/.test(path))
    .map((path) => `${path} ${hash('sha256', readFileSync(path))}`);

it.each([
  ['a missing key', () => rmSync(key), `${key} is missing. Restore it`],
  ['a key cut short', () => truncateSync(key, 10), `${key} is damaged. Restore it`],
  ['another key', () => writeFileSync(key, randomBytes(32)), `${key} does not match`],
  ['a missing database', () => rmSync(database), `${database} is missing. Restore it`],
  ['an emptied database', () => truncateSync(database), `${database} is damaged (it is empty). Restore it`],
  ['a database cut short', () => [checkpoint(), truncateSync(database, 40_960)], `${database} is damaged`],
  [
    'a file that is no database',
    () => [checkpoint(), writeFileSync(database, randomBytes(8192))],
    `${database} is damaged`,
  ],
  ['damage inside the database', overwriteMiddle, `${database} is damaged`],
  ['a damaged lock', () => writeFileSync(home.lock, randomBytes(8192)), `${home.lock} is damaged. It contains no data`],
])('names %s, and changes nothing', async (_, damage, message) => {
  damage();
  const before = contents();

  const { code, stderr } = await own.run(['status', run]);

  expect(stderr).toContain(message);
  expect(code).toBe(1);
  expect(contents()).toEqual(before);
  expect(await app.left()).toContain('settings');
});

it('blocks the run whose grant is damaged, until it is resumed', async () => {
  const grant = join(home.grants, `${run}.json`);
  writeFileSync(grant, '{"paths":[]}');
  writeFileSync(join(home.grants, 'another.json'), '{"pa');
  writeFileSync(home.processes, 'null');

  const status = async () => (await own.run(['status', run, '-o', 'json'])).json;
  await eventually(async () => expect((await status()).blockers[0].message).toContain(grant), 60_000);
  expect(readFileSync(grant, 'utf8')).toBe('{"paths":[]}');
  expect(await app.left()).toContain('settings');

  expect((await own.run(['resume', run])).code).toBe(0);
  expect((await receiptOf(own, run)).phase).toBe('succeeded');
  expect(await app.left()).toEqual([]);
});
