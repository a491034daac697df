import type { Command } from 'commander';
import { INTEGRATIONS } from '../../integrations/index.ts';
import type { Integration } from '../../model/integration.ts';
import { integrationOption, type OutputFlags, withExamples, withOutputFlag } from '../options.ts';
import { print, printJson } from '../terminal.ts';

/** `origin` is `built-in`, or the file that it was read from. */
type Listed = Integration & { origin: string };

function render(integrations: Listed[]): string[] {
  const width = Math.max(...integrations.map(({ name }) => name.length));
  return integrations.map(({ name, description = '', origin }) =>
    `${name.padEnd(width)}  ${description}${origin === 'built-in' ? '' : ` (from ${origin})`}`.trimEnd(),
  );
}

export function addIntegrationsCommand(program: Command): void {
  const command = withOutputFlag(program.command('integrations'))
    .description('List the operators and tools that winddown knows about, and validate your own integration files')
    .addOption(integrationOption())
    .action(async (flags: OutputFlags & { integration?: string[] }) => {
      const { readUserIntegrations } = await import('../../files/integrations.ts');
      const own = await readUserIntegrations(flags.integration);
      const integrations: Listed[] = [
        ...INTEGRATIONS.map((each) => ({ ...each, origin: 'built-in' })).sort((a, b) => a.name.localeCompare(b.name)),
        ...own.map(({ file, integration }) => ({ ...integration, origin: file })),
      ];
      if (flags.output === 'json') printJson({ integrations });
      else print(render(integrations).map((line) => [line]));
    });
  withExamples(command, 'winddown integrations', 'winddown integrations --integration widgets.yaml -o json');
}
