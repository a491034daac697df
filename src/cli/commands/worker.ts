import type { Command } from 'commander';
import { InputError } from '../../model/errors.ts';
import { type ClusterFlags, hostName, portNumber, withClusterFlags, withExamples } from '../options.ts';

type Flags = ClusterFlags & { config?: string; metricsPort?: number; metricsHost: string };

async function work({ kubeconfig, context, config, metricsPort, metricsHost }: Flags): Promise<void> {
  const { readWorkerConfig, runWorker } = await import('../../worker.ts');
  const { clusters, clouds } = config ? await readWorkerConfig(config) : {};
  if (clusters?.default && (kubeconfig || context)) {
    throw new InputError(`${config} has a default cluster, so --kubeconfig and --context cannot name another`);
  }
  await runWorker({
    clusters: { default: { kubeconfig, context }, ...clusters },
    clouds,
    metrics: metricsPort === undefined ? undefined : { port: metricsPort, host: metricsHost },
  });
}

export function addWorkerCommand(program: Command): void {
  const command = withClusterFlags(program.command('worker'))
    .description('Do the work of runs on a shared Temporal')
    .option('--config <file>', 'the cluster and cloud profiles that requests may name')
    .option('--metrics-port <port>', 'serve /metrics, /healthz and /livez here', portNumber)
    .option('--metrics-host <address>', 'the address of that port', hostName, '127.0.0.1')
    .action(work);
  withExamples(
    command,
    'TEMPORAL_ADDRESS=temporal:7233 winddown worker',
    'winddown worker --config profiles.yaml --metrics-port 9464',
  );
}
