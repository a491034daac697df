import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { expect, it } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';

const below = (command: Command, path: string): [string, Command][] => [
  [path, command],
  ...command.commands
    .filter((each) => !each.name().startsWith('__'))
    .flatMap((each) => below(each, `${path} ${each.name()}`)),
];

it.each(below(createProgram(), 'winddown'))('%s --help has an example of that command', (path, command) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help.split('\nExamples:\n')[1]).toContain(path);
});

it.each(['plan', 'destroy'])('%s hypershift PLATFORM --help lists no flag of another target', (verb) => {
  const [, command] = below(createProgram(), 'winddown').find(([path]) => path === `winddown ${verb} hypershift aws`);
  const flags = command.helpInformation().match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
  expect(flags).toEqual(expect.arrayContaining(['--name', '--namespace', '--region', '--keep', '--output']));
  const foreign = ['--filename', '--selector', '--request', '--no-hooks', '--prune-to', '--take-over', '--cascade'];
  expect(flags.filter((flag) => foreign.includes(flag))).toEqual([]);
});

it('has a verdict on every install script, so that npm ci warns of none', () => {
  const read = (name) => JSON.parse(readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8'));
  const scripted = Object.entries(read('package-lock.json').packages)
    .filter(([path, { hasInstallScript }]) => path && hasInstallScript)
    .map(([path]) => path.split('node_modules/').at(-1));
  expect(Object.keys(read('package.json').allowScripts).sort()).toEqual([...new Set(scripted)].sort());
});
