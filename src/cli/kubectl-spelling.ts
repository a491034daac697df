import type { Command, Option } from 'commander';

const optionsBelow = (command: Command): Option[] => [...command.options, ...command.commands.flatMap(optionsBelow)];

/** Splits arguments into operands and flags, each flag with its value, spelt as commander expects. */
function itemsOf(args: string[], takesValue: Set<string | undefined>): string[][] {
  const items: string[][] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    if (word === '--') return [...items, args.slice(at)];
    if (takesValue.has(word)) items.push(args.slice(at, ++at + 1));
    else if (word[2] === '=' && takesValue.has(word.slice(0, 2))) items.push([word.slice(0, 2), word.slice(3)]);
    else if (/^--dry-run=(client|server|true)$/.test(word)) items.push(['--dry-run']);
    else items.push([word]);
  }
  return items;
}

/** Rewrites what kubectl takes and commander does not: flags before the command, `-o=json` and `--dry-run=client`. */
export function fromKubectlSpelling(program: Command, args: string[]): string[] {
  // Completion's hidden command is given a half-typed line, which must stay as it is.
  if (args[0]?.startsWith('__')) return args;
  const valued = optionsBelow(program).filter(({ required }) => required);
  const items = itemsOf(args, new Set(valued.flatMap(({ short, long }) => [short, long])));
  const path: string[] = [];
  const flags: string[][] = [];
  let command = program;
  for (const item of items) {
    const [word = ''] = item;
    const subcommand = command.commands.find((each) => each.name() === word);
    if (subcommand) {
      path.push(word);
      command = subcommand;
    } else if (word.startsWith('-')) flags.push(item);
    else break;
  }
  return [path, ...flags, ...items.slice(path.length + flags.length)].flat();
}
