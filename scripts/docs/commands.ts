// The page of every command and its flags, from the definitions that `--help` prints.

import type { Command, Option } from 'commander';
import { slug } from 'github-slugger';
import { code, codeList, prose, table } from './markdown.ts';

const INTRODUCTION = `This page lists every command and flag, as \`--help\` does. [The command line](../cli.md) explains targets, exit codes
and output. Durations need a unit: \`ms\`, \`s\`, \`m\`, \`h\` or \`d\`.`;

const subcommandsOf = (command: Command): Command[] => command.commands.filter((each) => !each.name().startsWith('__'));

const flagsOf = (command: Command): Option[] => command.options.filter(({ hidden }) => !hidden);

const pathOf = (command: Command): string =>
  command.parent?.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

const linkTo = (command: Command): string => `[${code(pathOf(command))}](#${slug(pathOf(command))})`;

function flagRow({ flags, description, argChoices, defaultValue, mandatory }: Option): string[] {
  const choices = argChoices && `One of ${codeList(argChoices)}`;
  const fallback = defaultValue === undefined ? undefined : `The default is ${code(String(defaultValue))}`;
  return [code(flags), prose(description, choices, fallback, mandatory ? 'Required' : undefined)];
}

function flagTables(flags: Option[]): string[] {
  const groups = Map.groupBy(flags, ({ helpGroupHeading = 'Options:' }) => helpGroupHeading.replace(/:$/, ''));
  return [...groups].map(([heading, group]) =>
    table([heading === 'Options' ? 'Flag' : `${heading} flag`, 'Meaning'], group.map(flagRow)),
  );
}

function argumentTable({ registeredArguments }: Command): string {
  const described = registeredArguments.filter(({ description }) => description);
  return table(
    ['Argument', 'Meaning'],
    described.map((argument) => [code(argument.name()), prose(argument.description)]),
  );
}

function examplesOf(command: Command): string {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = help.split('\nExamples:\n')[1];
  return examples ? `\`\`\`sh\n${examples.replace(/^ {2}/gm, '').trim()}\n\`\`\`` : '';
}

function introductionOf(command: Command): string[] {
  const path = pathOf(command);
  const level = path.includes(' ') ? '###' : '##';
  return [`${level} ${path}`, code(`winddown ${path} ${command.usage()}`), prose(command.description())];
}

function sectionsOf(command: Command): string[] {
  const own = [
    ...introductionOf(command),
    argumentTable(command),
    ...flagTables(flagsOf(command)),
    examplesOf(command),
  ];
  return [...own, ...subcommandsOf(command).flatMap(sectionsOf)];
}

/** `plan` shares nearly everything with `destroy`, so only its differences are listed. */
function planSection(plan: Command, destroy: Command): string[] {
  const shared = new Set(flagsOf(destroy).map((flag) => flagRow(flag).join()));
  const own = flagsOf(plan).filter((flag) => !shared.has(flagRow(flag).join()));
  const lacking = flagsOf(destroy).filter(({ long }) => !plan.options.some((flag) => flag.long === long));
  const except = codeList(lacking.map(({ long, flags }) => long ?? flags));
  return [
    ...introductionOf(plan),
    `It takes the targets, subcommands and flags of ${linkTo(destroy)}, except for ${except}. These flags are its own:`,
    ...flagTables(own),
    examplesOf(plan),
  ];
}

export function commandNamed(program: Command, name: string): Command {
  const found = program.commands.find((command) => command.name() === name);
  if (!found) throw new Error(`There is no command named ${name}`);
  return found;
}

export function commandsPage(program: Command): string[] {
  const commands = subcommandsOf(program);
  const [plan, destroy] = [commandNamed(program, 'plan'), commandNamed(program, 'destroy')];
  return [
    '# Commands and flags',
    INTRODUCTION,
    table(
      ['Command', 'What it does'],
      commands.map((command) => [linkTo(command), prose(command.description())]),
    ),
    ...commands.flatMap((command) => (command === plan ? planSection(plan, destroy) : sectionsOf(command))),
  ];
}
