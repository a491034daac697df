import { spawnSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { expect, it } from 'vitest';
import { findProgram } from '../support/programs.ts';

it('actionlint finds nothing in the workflows', async () => {
  const workflows = globSync('.github/workflows/*.{yml,yaml}');
  expect(workflows).toContain('.github/workflows/release.yml');
  const result = spawnSync(await findProgram('actionlint'), workflows, { encoding: 'utf8' });
  expect(result).toMatchObject({ status: 0, stdout: '' });
});
