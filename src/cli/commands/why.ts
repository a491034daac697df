import type { Command } from 'commander';
import type { Question } from '../../client.ts';
import { InputError } from '../../model/errors.ts';
import {
  type ClusterFlags,
  integrationOption,
  type OutputFlags,
  openClient,
  withCallerFlags,
  withExamples,
  withOutputFlag,
} from '../options.ts';
import { renderExplanation } from '../render/explanation.ts';
import { print, printJson } from '../terminal.ts';

type Flags = ClusterFlags &
  OutputFlags & {
    namespace?: string;
    allNamespaces?: boolean;
    olderThan?: string;
    profile?: string;
    integration?: string[];
  };

function questionOf(first: string | undefined, name: string | undefined, flags: Flags): Question {
  const { namespace, allNamespaces, olderThan } = flags;
  if (allNamespaces && (first !== undefined || namespace)) throw new InputError('-A takes no object, run or namespace');
  if (first === undefined && !allNamespaces && !namespace) throw new InputError('give KIND/NAME, a run, -n or -A');
  if (first === undefined) return { namespace, olderThan };
  if (name !== undefined) return { object: `${first}/${name}`, namespace, olderThan };
  if (first.includes('/')) return { object: first, namespace, olderThan };
  // Every run's name has a hyphen, and a kind has one only in its group.
  if (!/^[^.]*-/.test(first))
    throw new InputError(`"${first}" is not a run. If it is a kind, add a name: ${first}/NAME`);
  return { run: first, olderThan };
}

export function addWhyCommand(program: Command): void {
  const command = withOutputFlag(withCallerFlags(program.command('why')))
    .description('Explain why an object or a run is stuck and how to fix it, without changing anything')
    .argument('[what]', 'KIND/NAME, KIND or a run')
    .argument('[name]', 'after KIND')
    .option(
      '-n, --namespace <name>',
      "the object's namespace; without an object, explain everything that is stuck terminating there",
    )
    .option('-A, --all-namespaces', 'explain everything that is stuck terminating in the cluster')
    .option('--older-than <duration>', 'count an object as stuck once it has been terminating this long (default: 5m)')
    .option('--profile <name>', "on a shared Temporal: the name of a cluster in the workers' configuration")
    .addOption(integrationOption())
    .action(async (first: string | undefined, name: string | undefined, flags: Flags) => {
      const question = questionOf(first, name, flags);
      const { readUserIntegrations } = await import('../../files/integrations.ts');
      const integrations = (await readUserIntegrations(flags.integration)).map(({ integration }) => integration);
      const explanation = await (await openClient(flags)).why({ ...question, profile: flags.profile, integrations });
      if (flags.output === 'json') printJson(explanation);
      else print(renderExplanation(explanation, flags.olderThan));
    });
  withExamples(
    command,
    'winddown why namespace shop',
    'winddown why pvc/data -n shop',
    'winddown why 3f9a1c2b7e04-5d21aa',
    'winddown why -A --older-than 1h',
  );
}
