import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { BIN } from '../support/sandbox.ts';

function runAs(version: string) {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '${version}' })`;
  return spawnSync(process.execPath, ['--import', pretend, BIN, '--version'], { encoding: 'utf8' });
}

it.each(['20.20.0', '22.18.0'])('says in one line that Node %s is too old', (version) => {
  expect(runAs(version)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: `winddown needs Node 22.19 or later, but this is Node ${version}.\n`,
  });
});

it.each(['22.19.0', '23.0.0'])('lets Node %s through', (version) => {
  expect(runAs(version)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) });
});
