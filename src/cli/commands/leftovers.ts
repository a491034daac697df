import { type Command, Option } from 'commander';
import { allFlagsOf } from '../../targets/flags.ts';
import { DESCRIPTORS } from '../../targets/index.ts';
import { EXIT } from '../exit.ts';
import { type OutputFlags, openClient, withExamples, withOutputFlag } from '../options.ts';
import { credentialFilesOf, toOption } from '../target-flags.ts';
import { print, printJson } from '../terminal.ts';

type Flags = OutputFlags & { region?: string; allRegions?: boolean; olderThan?: string; exitCode?: boolean };

async function report(cloud: string, flags: Flags): Promise<void> {
  const { region, allRegions, olderThan } = flags;
  const client = await openClient({}, { credentialFiles: credentialFilesOf(flags) });
  const found = await client.leftovers({ cloud, region, allRegions, olderThan });
  if (flags.output === 'json') printJson(found);
  else print((await import('../render/leftovers.ts')).renderLeftovers(found));
  if (!found.complete) process.exitCode = EXIT.failed;
  else if (flags.exitCode && found.dead.length > 0) process.exitCode = EXIT.leftovers;
}

export function addLeftoversCommand(program: Command): void {
  const parent = program
    .command('leftovers')
    .description('List what dead clusters have left in a cloud, without changing anything');
  const firstExamples: string[] = [];
  for (const descriptor of DESCRIPTORS) {
    if (!descriptor.leftovers) continue;
    const { cloud, description, examples } = descriptor.leftovers;
    const command = withOutputFlag(parent.command(cloud))
      .description(description)
      .option('--region <region>', 'the region to search (default: the one that the environment names)')
      .addOption(new Option('--all-regions', 'search every region that the account has enabled').conflicts('region'))
      .option('--older-than <duration>', 'leave out a cluster if any of its resources is younger than this')
      .option('--exit-code', `exit with ${EXIT.leftovers} if a dead cluster has left anything`)
      .action((flags: Flags) => report(cloud, flags));
    for (const flag of allFlagsOf(descriptor)) if (flag.reads === 'credentials') command.addOption(toOption(flag));
    const commands = examples.map((example) => `winddown leftovers ${cloud} ${example}`);
    withExamples(command, ...commands);
    firstExamples.push(...commands.slice(0, 1));
  }
  withExamples(parent, ...firstExamples);
}
