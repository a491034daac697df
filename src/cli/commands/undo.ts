import type { Command } from 'commander';
import { type ClusterFlags, commaList, openClient, withCallerFlags, withExamples, withOutputFlag } from '../options.ts';
import { renderPlan } from '../render/plan.ts';
import { timeoutOption } from '../stopping.ts';
import { print, printJson } from '../terminal.ts';
import { type RunFlags, runRequest } from './destroy.ts';

type Flags = ClusterFlags &
  RunFlags & {
    only?: string[];
    discard?: boolean;
    yes?: boolean;
    dryRun?: boolean;
    expectPlan?: string;
    reason?: string;
    profile?: string;
    gracePeriod?: string;
  };

async function undo(run: string, flags: Flags): Promise<void> {
  const { only, discard, yes: autoApprove, expectPlan, reason, profile, gracePeriod } = flags;
  const client = await openClient(flags);
  const request = await client.undoRequest(run, {
    only,
    discard,
    autoApprove,
    expectPlan,
    reason,
    profile,
    gracePeriod,
  });
  if (!flags.dryRun) return runRequest(client, request, flags);
  const plan = await client.plan(request);
  if (flags.output === 'json') printJson(plan);
  else print(renderPlan(plan, { wide: true }));
}

export function addUndoCommand(program: Command): void {
  const command = program
    .command('undo')
    .description('Restore what a run with --undo-for deleted, after showing a plan and asking for confirmation')
    .argument('<run>')
    .option('--only <kind[/name]>', 'restore only these objects, and what they need', commaList)
    .option('--discard', 'restore nothing: erase the saved objects and delete the held volumes now')
    .option('-y, --yes', 'approve the plan without asking')
    .option('--expect-plan <digest>', 'approve the plan with this digest, and refuse any other')
    .option('--dry-run', 'only show the plan')
    .option('--detach', 'exit once the plan is made; without --yes, the run waits for winddown approve')
    .option('--wait', 'do not exit when the run is blocked, but keep following it')
    .addOption(timeoutOption())
    .option('--grace-period <duration>', 'how long each wait may take before the run is blocked (default: 10m)')
    .option('--reason <text>', 'why you are undoing this, to be shown with the run')
    .option('--profile <name>', "on a shared Temporal: the run's profile, if its history has expired")
    .action(undo);
  withOutputFlag(withCallerFlags(command));
  withExamples(
    command,
    'winddown undo 3f9a1c2b7e04-5d21aa',
    'winddown undo 3f9a1c2b7e04-5d21aa --only secret/login',
    'winddown undo 3f9a1c2b7e04-5d21aa --discard',
  );
}
