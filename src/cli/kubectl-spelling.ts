import type { Command, Option } from 'commander';

/** Flags of `kubectl delete` that have one meaning here, and what that is. */
const SYNONYMS: [RegExp, string[]][] = [
  [/^--dry-run=(client|true)$/, ['--dry-run']],
  // Commander would take the target after a bare --dry-run for its value, so this has a hidden flag of its own.
  [/^--dry-run=server$/, ['--server-dry-run']],
  [/^--wait=true$/, ['--wait']],
  [/^--wait=false$/, ['--detach']],
  [/^--dry-run=none$/, []],
  [/^--ignore-not-found=true$/, ['--ignore-not-found']],
];

const FORCE =
  'winddown waits for finalizers and for Pods to stop. Once the run is blocked: winddown force RUN --finalizer NAME';
/** Those that have none, and what to type instead. */
const ADVICE = new Map([
  ['--all', 'say what to delete. Give namespace NAME, KIND -l SELECTOR, or the names: $(kubectl get KIND -o name)'],
  ['--field-selector', 'give the names: $(kubectl get KIND --field-selector SELECTOR -o name)'],
  ['--force', FORCE],
  ['--now', FORCE],
]);

const optionsBelow = (command: Command): Option[] => [...command.options, ...command.commands.flatMap(optionsBelow)];

/** Splits arguments into operands and flags, each flag with its value, spelt as commander expects. */
function itemsOf(args: string[], takesValue: Set<string | undefined>): string[][] {
  const items: string[][] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    if (word === '--') return [...items, args.slice(at)];
    if (takesValue.has(word)) items.push(args.slice(at, ++at + 1));
    else if (word[2] === '=' && takesValue.has(word.slice(0, 2))) items.push([word.slice(0, 2), word.slice(3)]);
    else items.push([word]);
  }
  return items;
}

/** For the flags and operands of `plan` and `destroy`. */
function translate(command: Command, items: string[][]): string[][] {
  const has = (pattern: RegExp): boolean => items.some(([word = '']) => pattern.test(word));
  // Detached and unapproved, a run would exit 0 and delete nothing, which no script written for kubectl expects.
  if (has(/^--wait=false$/) && !has(/^(-y|--yes|--expect-plan(=.*)?)$/))
    command.error('error: --wait=false needs --yes. To leave the run waiting for approval, pass --detach');
  if (has(/^--ignore-not-found=false$/)) {
    command.error('error: there is no --ignore-not-found=false: to make an absent object an error, pass --must-exist');
  }
  return items.map((item) => {
    const [word = ''] = item;
    const flag = word.replace(/=.*/s, '');
    const synonym = SYNONYMS.find(([pattern]) => pattern.test(word))?.[1];
    const advice = ADVICE.get(flag);
    // A target's subcommand may have a flag of the same name, such as --force.
    const isOwn = [command, command.parent].some((each) => each?.options.some(({ long }) => long === flag));
    if (advice && !synonym && !isOwn) command.error(`error: there is no ${word}: ${advice}`);
    return synonym ?? item;
  });
}

/** Rewrites what kubectl takes and commander does not: flags before the command, `-o=json` and those of its `delete`. */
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
    else if (word === 'delete' && command === program) program.error('error: there is no delete: use winddown destroy');
    else break;
  }
  const rest = [...flags, ...items.slice(path.length + flags.length)];
  return [path, ...(path[0] === 'plan' || path[0] === 'destroy' ? translate(command, rest) : rest)].flat();
}
