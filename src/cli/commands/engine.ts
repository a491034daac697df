import type { Command } from 'commander';
import { homeOf } from '../../engine/home.ts';
import { engineStatus, stopEngine } from '../../engine/processes.ts';
import { type OutputFlags, withExamples, withOutputFlag } from '../options.ts';
import { print, printJson, table } from '../terminal.ts';

async function show({ output }: OutputFlags): Promise<void> {
  const folders = homeOf(process.env);
  const status = engineStatus(folders);
  const openRuns = (await import('../../engine/open-runs.ts')).readOpenRuns(folders);
  const { running, pids, address, home, log } = status;
  const rows = [
    ['Engine', status.suspended ? 'suspended' : running ? 'running' : 'stopped'],
    ['Processes', pids.join(' ')],
    ['Temporal', address ?? ''],
    ['State', home],
    ['Log', log],
    ...openRuns.map(({ run, target = '' }) => ['Open run', `${run}  ${target}`.trim()]),
  ];
  if (output === 'json') return printJson({ ...status, openRuns });
  print(table(rows.filter(([, value]) => value)));
  if (!running && openRuns.length > 0)
    print([['The next command that uses the engine, even list, resumes these runs.']]);
}

export function addEngineCommand(program: Command): void {
  const engine = program
    .command('engine')
    .description('Inspect or stop the engine: the embedded Temporal server and its worker');
  withExamples(engine, 'winddown engine status', 'winddown engine stop');
  withExamples(withOutputFlag(engine.command('status')), 'winddown engine status -o json')
    .description('Show whether the engine is running and list its open runs, without starting it')
    .action(show);
  withExamples(withOutputFlag(engine.command('stop')), 'winddown engine stop')
    .description('Stop the engine. Open runs continue when it is next started')
    .action(async (flags: OutputFlags) => {
      await stopEngine(homeOf(process.env));
      await show(flags);
    });
}
