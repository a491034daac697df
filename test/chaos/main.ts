// npm run chaos -- [--seed N] [--runs N] [--part NAME]… [--fault NAME]… [--target NAME]…
import { parseArgs } from 'node:util';
import prettyMs from 'pretty-ms';
import { InputError } from '../../src/client.ts';
import { killEngines } from './lab.ts';
import { differential } from './parts/differential.ts';
import { faults } from './parts/faults.ts';
import { joins, revivals } from './parts/open-runs.ts';
import type { Options, Part, Played } from './parts/part.ts';
import { SCENES, type TargetName } from './scenes/index.ts';

const PARTS: Record<string, Part> = { faults, joins, revivals, differential };

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const list = { type: 'string', multiple: true } as const;
const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, runs: { type: 'string' }, part: list, fault: list, target: list },
});
for (const name of ['seed', 'runs'] as const) {
  if (!/^\d+$/.test(values[name] ?? '0')) refuse(`--${name} must be a whole number`);
}
for (const [name, known] of Object.entries({ part: Object.keys(PARTS), target: Object.keys(SCENES) })) {
  if (values[name]?.some((value) => !known.includes(value))) refuse(`--${name} must be among ${known.join(', ')}`);
}

const options: Options = {
  seed: Number(values.seed),
  runs: values.runs === undefined ? undefined : Number(values.runs),
  targets: values.target as TargetName[],
  faults: values.fault,
};

function printTallies(played: Played[]): void {
  const memberships = played.flatMap(({ groups = {} }) => Object.entries(groups));
  for (const [title, members] of Map.groupBy(memberships, ([tally]) => tally)) {
    const groups = Map.groupBy(members, ([, group]) => group);
    const counts = [...groups].map(([group, { length }]) => `  ${group.padEnd(32)}${length}`);
    console.log(`\nBy ${title}\n${counts.sort().join('\n')}`);
  }
}

async function play(name: string): Promise<void> {
  const began = Date.now();
  const played: Played[] = [];
  const summary = () => {
    const counted = played.filter(({ groups }) => groups).length;
    const broken = played.filter(({ violations }) => violations.length > 0).length;
    return `${name}, seed ${options.seed}: ${counted} runs, ${broken} broken, ${prettyMs(Date.now() - began)}`;
  };
  for await (const round of PARTS[name](options)) {
    played.push(...round);
    for (const { label, violations, details } of round.filter((run) => run.violations.length > 0)) {
      process.exitCode = 1;
      for (const violation of violations) console.log(`${label}: ${violation}`);
      if (details) console.log(details);
    }
    console.error(summary());
  }
  printTallies(played);
  console.log(`\n${summary()}\n`);
}

// An engine is made to outlive its caller, and would wait a day for its open runs.
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => {
    killEngines();
    process.exit(130);
  });
}

try {
  for (const name of values.part ?? (values.fault || values.target ? ['faults'] : Object.keys(PARTS))) await play(name);
} catch (error) {
  if (error instanceof InputError) refuse(error.message);
  throw error;
}
