import { type Command, Option } from 'commander';
import type { Plan, PlanExplanation, Snapshot, Status, Winddown } from '../../client.ts';
import { InputError } from '../../model/errors.ts';
import { errorOf } from '../../model/refusal.ts';
import { lockOfRun } from '../../model/run-name.ts';
import { DEFAULT_UNDO_FOR } from '../../model/undo.ts';
import { DESCRIPTORS } from '../../targets/index.ts';
import type { Request } from '../../targets/request.ts';
import { canBeUndone } from '../../targets/sequences.ts';
import { confirm, openKeyboard } from '../confirm.ts';
import { checkDetachOutlivesJob } from '../detach.ts';
import type { EventPrinter } from '../events.ts';
import { exitCodeOf } from '../exit.ts';
import { conclude, follow } from '../follow.ts';
import {
  type ClusterFlags,
  type OutputFlags,
  openClient,
  withCallerFlags,
  withExamples,
  withOutputFlag,
} from '../options.ts';
import { renderPlanExplanation } from '../render/decision.ts';
import { renderMarkdown } from '../render/markdown.ts';
import { renderMermaid } from '../render/mermaid.ts';
import { renderPlan } from '../render/plan.ts';
import { type RequestFlags, withRequestFlags } from '../request-flags.ts';
import { Stopper, timeoutOption } from '../stopping.ts';
import { addTargetCommands } from '../target-commands.ts';
import { credentialFilesOf } from '../target-flags.ts';
import { print, printJson, tell } from '../terminal.ts';

export type RunFlags = OutputFlags & { detach?: boolean; wait?: boolean; timeout?: number };

type Flags = RequestFlags & ClusterFlags & RunFlags & { dryRun?: boolean | 'server'; explain?: string };

const UNTOUCHED = ['pending', 'kept', 'absent', 'skipped'];
const FLAGS_FOR_A_RUN = ['--output', '--explain', '--kubeconfig', '--context'];

async function prepare(words: string[], flags: Flags): Promise<[Winddown, Request]> {
  const { requestOf } = await import('../request.ts');
  return [await openClient(flags, { credentialFiles: credentialFilesOf(flags) }), await requestOf(words, flags)];
}

async function openEvents(request: Request): Promise<EventPrinter> {
  return new (await import('../events.ts')).EventPrinter(request);
}

async function printExplanation(explain: () => Promise<PlanExplanation>, { output }: Flags): Promise<void> {
  if (output && !['text', 'json'].includes(output))
    throw new InputError(`--explain prints text or json, not ${output}`);
  const explanation = await explain();
  if (output === 'json') printJson(explanation);
  else print(renderPlanExplanation(explanation));
}

function printPlan(result: Plan, { output }: Flags): void {
  if (output === 'json') printJson(result);
  else if (output === 'mermaid') print(renderMermaid(result));
  else if (output === 'markdown') print(renderMarkdown(result));
  else print(renderPlan(result, { wide: output === 'wide' }));
}

async function plan(words: string[], flags: Flags): Promise<void> {
  const [client, request] = await prepare(words, flags);
  const { explain: object } = flags;
  if (object !== undefined) return printExplanation(() => client.explain(request, object), flags);
  const result = await client.plan(request, { rehearse: flags.dryRun === 'server' });
  if (flags.output === 'events') (await openEvents(request)).dryRun(result);
  else printPlan(result, flags);
}

/** Shows the plan that a run has made. A flag that would change a plan is an error, so that it is not taken to apply. */
async function planOfRun(name: string, flags: Flags, command: Command): Promise<void> {
  const given = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  const misplaced = given.find(({ long = '' }) => !FLAGS_FOR_A_RUN.includes(long));
  if (misplaced) throw new InputError(`${misplaced.long} cannot be used with a run, whose plan has already been made`);
  if (flags.output === 'events') throw new InputError("a run's plan cannot be printed as events");
  const run = (await openClient(flags)).run(name);
  const { phase, blockers } = await run.wait({ until: (snapshot) => snapshot.phase !== 'planning' });
  const result = await run.plan();
  if (!result)
    throw blockers.length > 0 ? errorOf(blockers) : new InputError(`run ${name} is ${phase}, and has no plan`);
  const { explain: object } = flags;
  if (object !== undefined) await printExplanation(() => run.explain(object), flags);
  else printPlan(result, flags);
}

async function destroy(words: string[], flags: Flags): Promise<void> {
  if (flags.dryRun) return plan(words, flags);
  return runRequest(...(await prepare(words, flags)), flags);
}

/** Starts a run, asks for approval unless the request gives it, follows the run and reports how it ended. */
export async function runRequest(
  client: Winddown,
  request: Request,
  flags: RunFlags,
  stopper = new Stopper(flags.timeout),
): Promise<void> {
  if (flags.detach && client.embedded) checkDetachOutlivesJob(process.env);
  const asks = !request.autoApprove && !request.expectPlan && !flags.detach;
  const keyboard = asks ? openKeyboard() : undefined;
  if (asks && !keyboard) {
    throw new InputError('there is no terminal to confirm on: pass --yes, --expect-plan DIGEST or --detach');
  }

  const run = await client.destroy(request, { signal: stopper.terminated });
  if (!flags.detach) tell([['dim', `${run.joined ? 'Joined run' : 'Run'} ${run.name}`]]);
  // Even a detached run is followed through planning, so that a refusal is not taken for acceptance.
  const until = ({ phase }: Snapshot): boolean =>
    flags.detach
      ? phase !== 'planning'
      : (phase === 'blocked' && !flags.wait) || (phase === 'awaiting-approval' && asks);
  const events = flags.output === 'events' ? await openEvents(request) : undefined;
  const onward = (): Promise<Status> => {
    const followed = follow(run, until, stopper.signal);
    return events ? events.during(run, followed) : followed;
  };
  const report = (status: Status): void => {
    events?.conclude(status);
    conclude(status, flags.output);
  };
  try {
    let status = await onward();
    while (keyboard && status.phase === 'awaiting-approval') {
      const shown = await run.plan();
      // Choosing an undo starts another run, which is not possible with a key or when joining someone else's run.
      const offersUndo =
        canBeUndone(request) && !request.undoFor && !process.env.WINDDOWN_UNDO_FOR && !request.key && !run.joined;
      const answer =
        shown && (await confirm(shown, keyboard, stopper.terminated, { target: request.target, offersUndo }));
      if (answer === 'undo' && (await run.cancelUnlessBegun())) {
        await run.wait();
        stopper.restartClock();
        return await runRequest(client, { ...request, undoFor: DEFAULT_UNDO_FOR }, flags, stopper);
      }
      if (shown && answer === 'yes') {
        stopper.restartClock();
        await run.approve(shown.digest);
        status = await onward();
        if (status.phase === 'awaiting-approval') tell([['yellow', 'The plan has changed since it was shown.']]);
      } else if (run.joined) {
        throw new InputError(`not approved. Run ${run.name} was started by another command, and still waits`);
      } else {
        status = await run.cancel();
        // Someone else may have approved it while the prompt was open.
        const untouched = [...status.objects, ...status.cloud].every(({ outcome }) => UNTOUCHED.includes(outcome));
        if (flags.output === 'json' || !untouched) break;
        process.exitCode = exitCodeOf(status);
        return tell(['Cancelled. Nothing was changed.']);
      }
    }
    report(status);
    if (flags.detach && status.phase === 'blocked') process.exitCode = 0;
  } catch (error) {
    await stopper.leave(error, run, !run.joined, report);
  }
}

export function addDestroyCommands(program: Command): void {
  const planning = program
    .command('plan')
    .description('Show what destroy would do, or the plan of a run, without changing anything');
  withOutputFlag(withCallerFlags(withRequestFlags(planning)), 'wide', 'markdown', 'mermaid', 'events')
    .option('--explain <kind/name>', 'explain why this object is deleted or kept, and its place in the order')
    .action((words: string[], flags: Flags, command: Command) => {
      const [first = ''] = words;
      return words.length === 1 && lockOfRun(first) ? planOfRun(first, flags, command) : plan(words, flags);
    });
  addTargetCommands(planning, plan);
  withExamples(
    planning,
    'winddown plan -f app.yaml',
    'winddown plan namespace preview-42 -o mermaid',
    'winddown plan 3f9a1c2b7e04-5d21aa',
  );

  const destroying = program
    .command('destroy')
    .description('Plan, ask for confirmation, delete in order, and check that everything is gone');
  withOutputFlag(withCallerFlags(withRequestFlags(destroying)), 'events')
    .option('-y, --yes', 'approve the plan without asking')
    .option('--expect-plan <digest>', 'approve the plan with this digest, and refuse any other')
    .option('--hold <duration>', 'wait this long after approval; the run can be cancelled meanwhile')
    .option('--detach', 'exit once the plan is made; without --yes, the run waits for winddown approve')
    .option('--wait', 'do not exit when the run is blocked, but keep following it')
    .addOption(timeoutOption())
    .option('--dry-run', 'the same as plan; --dry-run=server also checks permissions and admission')
    .addOption(new Option('--server-dry-run').implies({ dryRun: 'server' }).hideHelp())
    .action(destroy);
  addTargetCommands(destroying, destroy);
  withExamples(
    destroying,
    'winddown destroy -f app.yaml',
    'winddown destroy -l app=shop -n shop --delete-volumes --yes',
    'winddown destroy namespace preview-42 --keep pvc/uploads',
    'winddown destroy namespace -l env=preview --older-than 7d --each',
    ...DESCRIPTORS.flatMap(({ commandLine }) => commandLine.examples ?? []).map((words) => `winddown destroy ${words}`),
  );
}
