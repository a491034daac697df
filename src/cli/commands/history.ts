import { type Command, Option } from 'commander';
import type { RunExport } from '../../history/format.ts';
import type { PastPlan } from '../../model/planner-input.ts';
import { EXIT } from '../exit.ts';
import { integrationOption, type OutputFlags, openClient, repeated, withExamples, withOutputFlag } from '../options.ts';
import { print, printJson } from '../terminal.ts';

type Flags = OutputFlags & { step?: string };

type ReplayFlags = Flags & {
  until?: string;
  explain?: string;
  verbose?: boolean;
  with?: string[];
  integration?: string[];
};

const STEP = ['--step <number>', 'for a sequence, use only this step, such as 2.1'] as const;
const SOURCE = 'a run, a file that export wrote, or - for stdin';

async function history(source: string, { output, step }: Flags): Promise<void> {
  const timeline = (await import('../../history/timeline.ts')).toTimeline(
    await (await import('../history-source.ts')).loadHistory(source, step),
  );
  if (output === 'json') printJson(timeline);
  else if (output === 'html') process.stdout.write((await import('../../history/page.ts')).renderPage(timeline));
  else print((await import('../render/timeline.ts')).renderTimeline(timeline));
}

async function explain(whole: RunExport, plans: PastPlan[], object: string, { output, step }: Flags): Promise<void> {
  const { receipt } = (await import('../../history/receipt.ts')).readReceipt(whole);
  const last = (await import('../../history/plans.ts')).lastPlanIn(whole);
  const plan = last && step ? { ...last, parts: last.parts?.filter((part) => part.step === step) } : last;
  const explanation = (await import('../../planning/explain/past.ts')).explainPast(plan, plans, receipt, object);
  if (output === 'json') printJson(explanation);
  else print((await import('../render/decision.ts')).renderPlanExplanation(explanation));
}

async function whatIf(plans: PastPlan[], flags: ReplayFlags): Promise<void> {
  const { integration = [], ...added } = (await import('../what-if-flags.ts')).parseWhatIfFlags(flags.with ?? []);
  const { readIntegrations } = await import('../../files/integrations.ts');
  const integrations = (await readIntegrations([...(flags.integration ?? []), ...integration])).map(
    (file) => file.integration,
  );
  const answer = (await import('../../planning/recording/what-if.ts')).whatIf(plans, added, integrations);
  if (flags.output === 'json') printJson(answer);
  else print((await import('../render/plan-changes.ts')).renderWhatIf(answer));
}

async function replay(source: string, flags: ReplayFlags): Promise<void> {
  const { output, step, until, verbose } = flags;
  const { historyOfStep, loadWhole } = await import('../history-source.ts');
  const asksWhatIf = !!(flags.with || flags.integration);
  const whole = await loadWhole(source, step !== undefined || !asksWhatIf);
  // Building the timeline reports a damaged history as bad input.
  const { toTimeline } = await import('../../history/timeline.ts');
  for (const each of [whole, ...Object.values(whole.steps ?? {})]) toTimeline(each);
  const plans = (await import('../../history/plans.ts')).plansIn(whole, step);
  // A step that was planned can be asked about even if it never began.
  const isAnswerable = plans.length > 0 && (asksWhatIf || flags.explain !== undefined);
  const exported = isAnswerable ? whole : historyOfStep(whole, step);
  if (flags.explain !== undefined) return explain(whole, plans, flags.explain, flags);
  if (asksWhatIf) return whatIf(plans, flags);
  (await import('../../history/quiet-runtime.ts')).installQuietRuntime();
  const replayed = await (await import('../../history/replay.ts')).replay(exported, { until });
  const report = { ...replayed, planner: (await import('../../planning/recording/verdict.ts')).checkPlans(plans) };
  process.exitCode = report.replays ? EXIT.done : EXIT.failed;
  if (output === 'json') printJson(report);
  else print((await import('../render/replay.ts')).renderReplay(report, { verbose }));
}

export function addHistoryCommands(program: Command): void {
  const showing = withOutputFlag(program.command('history'), 'html')
    .description("Show a run's steps, waits, retries, blockers and decisions, with their durations")
    .argument('<run|file>', SOURCE)
    .option(...STEP)
    .action(history);
  withExamples(showing, 'winddown history 3f9a1c2b7e04-5d21aa', 'winddown history run.json -o html > run.html');

  const exporting = program
    .command('export')
    .description("Print a run's whole history as JSON, which history and replay can read on any machine")
    .argument('<run>')
    .action(async (run: string) => printJson(await (await openClient()).run(run).export()));
  withExamples(exporting, 'winddown export 3f9a1c2b7e04-5d21aa > run.json');

  const replaying = withOutputFlag(program.command('replay'))
    .description(
      'Replay a run offline with this version of winddown, and show each decision. Exits 1 if the code would act differently',
    )
    .argument('<file|run>', SOURCE)
    .option(...STEP)
    .option('--until <step>', "stop at a decision's number or a step's ID, and show the state there")
    .addOption(
      new Option(
        '--explain <kind/name>',
        'explain why this object was deleted or kept, and its place in the order',
      ).conflicts('until'),
    )
    .addOption(
      new Option('--with <flags>', "show how the plan would have differed with these flags, such as '--keep pvc'")
        .argParser(repeated)
        .conflicts(['until', 'explain']),
    )
    .addOption(integrationOption().conflicts(['until', 'explain']))
    .option('--verbose', "also show the failing step's input")
    .action(replay);
  withExamples(
    replaying,
    'winddown replay run.json',
    'winddown replay run.json --explain pvc/data',
    "winddown replay run.json --with '--keep pvc'",
    'winddown replay run.json --until verify',
  );
}
