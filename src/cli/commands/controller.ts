import type { Command } from 'commander';
import type { Config } from '../../controller/config.ts';
import type { Released, Uninstalled } from '../../controller/uninstall.ts';
import { describe } from '../../model/ref.ts';
import { count } from '../../model/text.ts';
import { EXIT } from '../exit.ts';
import {
  type ClusterFlags,
  type MetricsFlags,
  metricsAddress,
  type OutputFlags,
  withClusterFlags,
  withExamples,
  withMetricsFlags,
  withOutputFlag,
} from '../options.ts';
import { type Line, print, printJson, table, tell } from '../terminal.ts';

type Flags = ClusterFlags & MetricsFlags & OutputFlags & { config: string; dryRun?: boolean };

const readConfig = async (file: string): Promise<Config> =>
  (await import('../../controller/config.ts')).readControllerConfig(file);

async function control({ config, kubeconfig, context, ...flags }: Flags): Promise<void> {
  const settings = await readConfig(config);
  const { runController } = await import('../../controller/run.ts');
  await runController(settings, { kubeconfig, context }, metricsAddress(flags));
}

function render({ roots }: Uninstalled, dryRun: boolean): Line[] {
  const terminating = roots.filter((root) => root.terminating);
  const undone = ({ run }: Released): string =>
    run ? `only run ${run} can still finish its teardown` : 'its dependents stay, and nothing will delete them';
  const warning: Line[] = [
    [],
    [['yellow', 'These are terminating, and the finalizer was holding them for their teardown:']],
    ...terminating.map((root) => [`  ${describe(root)}: ${undone(root)}`]),
  ];
  const rows = roots.map((root) => [describe(root), root.finalizer]);
  return [
    [`${dryRun ? 'Would remove' : 'Removed'} the controller's finalizer from ${count(roots.length, 'object')}.`],
    ...table(rows, '  '),
    ...(terminating.length > 0 ? warning : []),
  ];
}

async function removeFinalizers({ config, kubeconfig, context, dryRun = false, output }: Flags): Promise<void> {
  const { uninstall } = await import('../../controller/uninstall.ts');
  const result = await uninstall(await readConfig(config), { kubeconfig, context }, dryRun);
  if (output === 'json') printJson({ dryRun, ...result });
  else print(render(result, dryRun));
  tell(...result.errors.map((error): Line => [[['bold', 'red'], 'error: '], error]));
  if (result.errors.length > 0) process.exitCode = EXIT.failed;
}

export function addControllerCommand(program: Command): void {
  const controller = withMetricsFlags(withClusterFlags(program.command('controller')))
    .description(
      "Run a controller that deletes an object's dependents in order, and destroys objects that have expired",
    )
    .requiredOption('--config <file>', 'a file that lists the kinds to watch')
    .action(control);
  withExamples(
    controller,
    'winddown controller --config kinds.yaml',
    'TEMPORAL_ADDRESS=temporal:7233 winddown controller --config kinds.yaml --metrics-port 9464',
  );
  const uninstalling = withOutputFlag(controller.command('uninstall'))
    .description('Remove the finalizers that the controller added. Stop the controller first')
    .option('--dry-run', 'only list the objects that have the finalizer')
    .configureHelp({ showGlobalOptions: true })
    .action((_, command: Command) => removeFinalizers(command.optsWithGlobals()));
  withExamples(
    uninstalling,
    'winddown controller uninstall --config kinds.yaml --dry-run',
    'winddown controller uninstall --config kinds.yaml',
  );
}
