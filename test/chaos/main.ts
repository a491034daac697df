// npm run chaos -- [--seed N] [--runs N] [--fault NAME]… [--target NAME]…
import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import prettyMs from 'pretty-ms';
import { homeOf } from '../../src/engine/home.ts';
import { engineStatus } from '../../src/engine/processes.ts';
import { startLab } from './lab.ts';
import { playRound, type Result, rehearse } from './round.ts';
import { SCENES, type TargetName } from './scenes/index.ts';
import { roundsOf, type Shot, shotsFor } from './schedule.ts';

const ROUND_RUNS = 72;

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const list = { type: 'string', multiple: true } as const;
const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, runs: { type: 'string' }, fault: list, target: list },
});
for (const name of ['seed', 'runs'] as const) {
  if (!/^\d+$/.test(values[name] ?? '0')) refuse(`--${name} must be a whole number`);
}
if (values.target?.some((name) => !(name in SCENES)))
  refuse(`--target must be among ${Object.keys(SCENES).join(', ')}`);

const began = Date.now();
const results: Omit<Result, 'evidence'>[] = [];
const faulted = () => results.filter(({ fired }) => fired).map(({ shot }) => shot as Shot);
const broken = () => results.filter(({ violations }) => violations.length > 0);

function record(round: Result[]): void {
  for (const { evidence, ...result } of round) {
    results.push(result);
    const { target, shot, violations } = result;
    const place = shot ? `${shot.fault} ${shot.moment} ${shot.at} ${shot.nth}` : 'no fault';
    if (shot && !result.fired) console.log(`${target}, ${place}: did not fire`);
    for (const violation of violations) console.log(`${target}, ${place}: ${violation}`);
  }
  console.error(`${prettyMs(Date.now() - began)}: ${faulted().length} faulted runs, ${broken().length} broken`);
}

const lab = await startLab();
// The engine is made to outlive its caller, and would wait a day for its open runs.
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => {
    for (const pid of engineStatus(homeOf(lab.sandbox.env)).pids) process.kill(pid, 'SIGKILL');
    rmSync(lab.sandbox.folder, { recursive: true, force: true, maxRetries: 3 });
    process.exit(130);
  });
}
try {
  const rehearsal = await rehearse(lab, values.target as TargetName[]);
  record(rehearsal);
  const passes = shotsFor(new Map(rehearsal.map(({ target, counts }) => [target, counts])), Number(values.seed));
  const nextPass = () => passes.next().value.filter(({ fault }) => values.fault?.includes(fault) ?? true);
  const queue = nextPass();
  if (queue.length === 0) refuse('--fault names no known fault');
  const wanted = Number(values.runs ?? queue.length);
  // A shot that does not fire is tried once more, and then made up for by another.
  const retried = new Set<Shot>();
  while (faulted().length < wanted && results.length < 2 * wanted + rehearsal.length) {
    const missing = wanted - faulted().length;
    while (queue.length < missing) queue.push(...nextPass());
    for (const round of roundsOf(queue.splice(0, missing), ROUND_RUNS)) {
      const entries = round.map((shot) => ({ target: shot.target, shot }));
      const played = await playRound(lab, entries);
      record(played);
      const missed = round.filter((shot, at) => !played[at].fired && !retried.has(shot));
      for (const shot of missed) retried.add(shot);
      queue.unshift(...missed);
    }
  }
  process.exitCode = broken().length > 0 || faulted().length < wanted ? 1 : 0;
} finally {
  if (process.exitCode !== 0) console.error(`The engine's log is kept in ${lab.keepLog()}`);
  await lab.stop();
}

const TALLIES = {
  fault: ({ fault, moment }: Shot) => `${fault} ${moment}`,
  target: ({ target }: Shot) => target,
  request: ({ at }: Shot) => at,
};
for (const [title, keyOf] of Object.entries(TALLIES)) {
  const counts = [...Map.groupBy(faulted(), keyOf)].map(([key, shots]) => `  ${key.padEnd(28)}${shots.length}`);
  console.log(`\nBy ${title}\n${counts.sort().join('\n')}`);
}
const took = prettyMs(Date.now() - began);
console.log(
  `\nSeed ${values.seed}: ${faulted().length} faulted runs of ${results.length}, ${broken().length} broken, ${took}`,
);
