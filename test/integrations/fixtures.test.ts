import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { guarded, runFixture } from './fixtures.ts';

const root = import.meta.dirname;
const fixtures = globSync('**/cases.yaml', { cwd: root }).map(dirname).sort();

// An expected plan is only ever written on request, because someone has to read it.
it.for(fixtures)('%s', async (fixture) => {
  const file = join(root, fixture, 'expected.txt');
  const actual = await runFixture(join(root, fixture));
  if (process.env.WRITE_EXPECTED) writeFileSync(file, actual);
  expect(actual).toBe(existsSync(file) ? readFileSync(file, 'utf8') : 'no expected.txt: see docs/contributing.md');
});

it('fails a fixture in which an undeclared field is read', () => {
  const body = guarded({ spec: { policy: { mode: 'Delete' } } }, ['spec.policy'], 'Widget w');
  expect(body.spec.policy.mode).toBe('Delete');
  expect(() => body.spec.suspend).toThrow('spec.suspend of Widget w was read');
});
