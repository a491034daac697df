import { expect, it } from 'vitest';
import { fromKubectlSpelling } from '../../src/cli/kubectl-spelling.ts';
import { createProgram } from '../../src/cli/program.ts';

const rewrite = (line) => fromKubectlSpelling(createProgram(), line.split(' ')).join(' ');

it.each([
  ['--context x -n shop destroy cm/a', 'destroy --context x -n shop cm/a'],
  ['--context destroy plan cm/a', 'plan --context destroy cm/a'],
  ['--context=x -nshop plan cm a b', 'plan --context=x -nshop cm a b'],
  ['-o json engine status', 'engine status -o json'],
  ['plan -l=app=web -n=shop -o=json', 'plan -l app=web -n shop -o json'],
  ['destroy cm/a --dry-run=client', 'destroy cm/a --dry-run'],
])('%s means %s', (line, meaning) => expect(rewrite(line)).toBe(meaning));

it.each([
  'destroy cm hypershift',
  'destroy -f -o=odd.yaml',
  'destroy cm/a --dry-run=clinet',
  'destroy cm -- -o=json',
  'destroy cm/a -n',
  'help destroy',
  '--version',
])('%s stays as it is', (line) => expect(rewrite(line)).toBe(line));
