import type { Command } from 'commander';
import type { RunHandle, Winddown } from '../../client.ts';
import { InputError } from '../../model/errors.ts';
import {
  type ClusterFlags,
  type OutputFlags,
  openClient,
  withCallerFlags,
  withExamples,
  withOutputFlag,
} from '../options.ts';
import { renderStatus } from '../render/status.ts';
import { type FilterFlags, filterOf, withFilterFlags } from '../run-filter-flags.ts';
import type { BulkAction } from '../steer-many.ts';
import { credentialFilesOf, withCredentialFlags } from '../target-flags.ts';
import { print, printJson } from '../terminal.ts';

type Flags = ClusterFlags & OutputFlags & FilterFlags & { digest?: string; finalizer: string; yes?: boolean };
type Act = (run: RunHandle, flags: Flags) => Promise<unknown>;

const EXAMPLE_RUN = '3f9a1c2b7e04-5d21aa';

const clientFor = (flags: Flags): Promise<Winddown> => openClient(flags, { credentialFiles: credentialFilesOf(flags) });

async function steerOne(name: string, flags: Flags, act: Act): Promise<void> {
  const run = (await clientFor(flags)).run(name);
  await act(run, flags);
  const status = await run.status();
  if (flags.output === 'json') printJson(status);
  else print(renderStatus(status));
}

async function steerOneOrMany(action: BulkAction, name: string | undefined, flags: Flags): Promise<void> {
  const filter = filterOf(flags);
  if (name !== undefined && !filter) return steerOne(name, flags, (run) => run[action]());
  if (name !== undefined || !filter)
    throw new InputError('give either a run, or some of --phase, --cause, --requester and --profile');
  await (await import('../steer-many.ts')).steerMany(await clientFor(flags), action, filter, flags);
}

export function addSteeringCommands(program: Command): void {
  const add = (name: string, description: string, example: string, act: Act): Command =>
    withExamples(withOutputFlag(program.command(name)), `winddown ${name} ${EXAMPLE_RUN}${example}`)
      .description(description)
      .argument('<run>')
      .action((run: string, flags: Flags) => steerOne(run, flags, act));
  const addWithFilters = (action: BulkAction, description: string, example: string): Command =>
    withExamples(
      withFilterFlags(withOutputFlag(program.command(action))),
      `winddown ${action} ${EXAMPLE_RUN}`,
      `winddown ${action} ${example}`,
    )
      .description(description)
      .argument('[run]', 'one run; leave it out to choose runs with the filters')
      .option('-y, --yes', `${action} all runs that match the filters, without asking`)
      .action((run: string | undefined, flags: Flags) => steerOneOrMany(action, run, flags));

  add(
    'approve',
    'Approve the plan of a run that is waiting for approval',
    ' --digest 8c1f0e6a9b3d4c27',
    async (run, { digest }) => {
      await run.approve(digest);
      // The run plans again first, and the approver should be told if the plan has changed.
      await run.wait({ until: ({ phase }) => phase !== 'planning' });
    },
  ).option('--digest <digest>', 'approve the plan only if it has this digest');
  add('pause', 'Stop a run from making changes until it is resumed', '', (run) => run.pause());
  const resume = addWithFilters(
    'resume',
    'Resume a paused run, or make a blocked run check again now. A run that lacks credentials gets yours',
    '--cause credentials --profile staging',
  );
  withCredentialFlags(withCallerFlags(resume));
  addWithFilters(
    'cancel',
    'End a run. Objects that are already terminating will still be deleted',
    '--requester ci --phase awaiting-approval',
  );
  add('proceed', 'Start the later waves of a run without waiting for the objects that block it', '', (run) =>
    run.proceed(),
  );
  add(
    'force',
    'Remove a finalizer from the objects that block a run. Whatever the finalizer would clean up may leak',
    ' --finalizer example.com/cleanup',
    (run, { finalizer }) => run.force(finalizer),
  ).requiredOption('--finalizer <name>', 'the finalizer to remove');
}
