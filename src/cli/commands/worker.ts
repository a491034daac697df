import type { Command } from 'commander';
import { type ClusterFlags, withClusterFlags, withExamples } from '../options.ts';

async function work({ kubeconfig, context }: ClusterFlags): Promise<void> {
  (await import('../../temporal/worker.ts')).installRuntime();
  const { createWorker } = await import('../../worker.ts');
  const worker = await createWorker({ clusters: { default: { kubeconfig, context } } });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => worker.stop());
  await worker.run();
}

export function addWorkerCommand(program: Command): void {
  const command = withClusterFlags(program.command('worker'))
    .description('Do the work of runs on a shared Temporal')
    .action(work);
  withExamples(command, 'TEMPORAL_ADDRESS=temporal:7233 winddown worker');
}
