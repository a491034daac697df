import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { complete } from '../../src/cli/complete.ts';
import { createProgram } from '../../src/cli/program.ts';
import { BIN } from '../support/sandbox.ts';

const wordsAfter = (line: string, program = createProgram()) =>
  complete(program, line.split(' ')).map(([word]) => word);

it.each([
  ['co', ['controller', 'completion']],
  ['_', []],
  ['help en', ['engine']],
  ['engine st', ['status', 'stop']],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['destroy -n shop h', ['hypershift', 'helm']],
  ['destroy helm h', []],
  ['destroy -n hypershift a', ['appmesh']],
  ['destroy --cascade ', ['background', 'foreground', 'orphan']],
  ['destroy --cascade=o', ['--cascade=orphan']],
  ['destroy -f ', []],
  ['destroy hypershift a', ['aws', 'azure', 'agent']],
  ['destroy hypershift aws --na', ['--name', '--namespace']],
  ['destroy hypershift azure --aws', []],
  ['destroy hypershift aws --pr', ['--preserve-iam', '--private-zones-in-cluster-account', '--profile']],
  ['controller uninstall --d', ['--dry-run']],
])('completes "%s"', (line, expected) => {
  expect(wordsAfter(line)).toEqual(expected);
});

it('knows a command as soon as the program has it', () => {
  const program = createProgram();
  program.command('novel').option('--fresh');
  expect([wordsAfter('nov', program), wordsAfter('novel --f', program)]).toEqual([['novel'], ['--fresh']]);
});

it('completes in bash', () => {
  const script = `
    node=$1 bin=$2
    winddown() { "$node" "$bin" "$@"; }
    eval "$(winddown completion bash)"
    try() { COMP_WORDS=(winddown "$@"); COMP_CWORD=$#; _winddown; echo "\${COMPREPLY[*]}"; }
    try engine st
    try destroy --cascade =
    try destroy --cascade = f`;
  expect(execFileSync('bash', ['-c', script, 'bash', process.execPath, BIN], { encoding: 'utf8' })).toBe(
    'status stop\nbackground foreground orphan\nforeground\n',
  );
});
