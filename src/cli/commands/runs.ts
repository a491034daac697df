import type { Command } from 'commander';
import type { Status } from '../../client.ts';
import { conclude, follow } from '../follow.ts';
import { type OutputFlags, openClient, positiveNumber, withExamples, withOutputFlag } from '../options.ts';
import { renderRuns, renderStatus } from '../render/status.ts';
import { type FilterFlags, filterOf, withFilterFlags } from '../run-filter-flags.ts';
import { Stopper, timeoutOption } from '../stopping.ts';
import { print, printJson, tell } from '../terminal.ts';

async function status(
  name: string,
  flags: OutputFlags & { follow?: boolean; wait?: boolean; timeout?: number },
): Promise<void> {
  const run = (await openClient()).run(name);
  if (flags.follow || flags.wait || flags.timeout !== undefined) {
    const stopper = new Stopper(flags.timeout);
    const report = (status: Status): void => conclude(status, flags.output);
    return follow(run, ({ phase }) => phase === 'blocked' && !flags.wait, stopper.signal).then(
      report,
      (error: unknown) => stopper.leave(error, run, false, report),
    );
  }
  const current = await run.status();
  if (flags.output === 'json') printJson(current);
  else print(renderStatus(current));
}

async function list(flags: OutputFlags & FilterFlags & { limit?: number }): Promise<void> {
  const { runs } = await (await openClient()).list({ ...filterOf(flags), limit: flags.limit });
  if (flags.output === 'json') printJson({ runs });
  else if (runs.length > 0) print(renderRuns(runs));
  else tell(['No runs.']);
}

export function addRunCommands(program: Command): void {
  const showing = withOutputFlag(program.command('status'))
    .description('Show a run: its phase, what blocks it, and what became of each object')
    .argument('<run>')
    .option('--follow', 'follow it until it ends or is blocked, and exit as destroy would')
    .option('--wait', 'follow it until it ends')
    .addOption(timeoutOption())
    .action(status);
  withExamples(showing, 'winddown status 3f9a1c2b7e04-5d21aa --follow');

  const listing = withFilterFlags(withOutputFlag(program.command('list')))
    .description('List runs, newest first')
    .option('--limit <n>', 'list at most this many runs', positiveNumber)
    .action(list);
  withExamples(
    listing,
    'winddown list --phase blocked,awaiting-approval',
    'winddown list --cause credentials --profile staging',
  );
}
