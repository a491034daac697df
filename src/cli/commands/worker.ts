import type { Command } from 'commander';
import { InputError } from '../../model/errors.ts';
import {
  type ClusterFlags,
  type MetricsFlags,
  metricsAddress,
  withClusterFlags,
  withExamples,
  withMetricsFlags,
} from '../options.ts';

type Flags = ClusterFlags & MetricsFlags & { config?: string };

async function work({ kubeconfig, context, config, ...flags }: Flags): Promise<void> {
  // Not the library's entry point, which hands on all of zod and so would put that into every command.
  const { readWorkerConfig } = await import('../../worker/config.ts');
  const { runWorker } = await import('../../worker/run.ts');
  const { clusters, ...settings } = config ? await readWorkerConfig(config) : {};
  if ((clusters?.default?.kubeconfig || clusters?.default?.context) && (kubeconfig || context)) {
    throw new InputError(`${config} has a default cluster, so --kubeconfig and --context cannot name another`);
  }
  await runWorker({
    ...settings,
    clusters: { ...clusters, default: { kubeconfig, context, ...clusters?.default } },
    metrics: metricsAddress(flags),
  });
}

export function addWorkerCommand(program: Command): void {
  const command = withMetricsFlags(withClusterFlags(program.command('worker')))
    .description('Run a worker that carries out the runs of a shared Temporal')
    .option('--config <file>', 'a file with the profiles that requests may use, and where to send notifications')
    .action(work);
  withExamples(
    command,
    'TEMPORAL_ADDRESS=temporal:7233 winddown worker',
    'winddown worker --config profiles.yaml --metrics-port 9464',
  );
}
