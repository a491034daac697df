import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addCompletionCommand } from './commands/completion.ts';
import { addControllerCommand } from './commands/controller.ts';
import { addDestroyCommands } from './commands/destroy.ts';
import { addEngineCommand } from './commands/engine.ts';
import { addHistoryCommands } from './commands/history.ts';
import { addIntegrationsCommand } from './commands/integrations.ts';
import { addLeftoversCommand } from './commands/leftovers.ts';
import { addRunCommands } from './commands/runs.ts';
import { addSchemaCommand } from './commands/schema.ts';
import { addServeCommand } from './commands/serve.ts';
import { addSteeringCommands } from './commands/steering.ts';
import { addUndoCommand } from './commands/undo.ts';
import { addWhyCommand } from './commands/why.ts';
import { addWorkerCommand } from './commands/worker.ts';
import { withExamples } from './options.ts';
import { printable } from './terminal.ts';

export function createProgram(): Command {
  const program = new Command('winddown')
    .description('Deletes things on Kubernetes and in the clouds behind it: in order, durably, and only as planned.')
    .version(createRequire(import.meta.url)('../../package.json').version)
    .configureOutput({
      outputError: (text, write) => write(`${text.trimEnd().split('\n').map(printable).join('\n')}\n`),
    })
    .exitOverride();
  addDestroyCommands(program);
  addUndoCommand(program);
  addWhyCommand(program);
  addLeftoversCommand(program);
  addRunCommands(program);
  addSteeringCommands(program);
  addHistoryCommands(program);
  addIntegrationsCommand(program);
  addSchemaCommand(program);
  addWorkerCommand(program);
  addServeCommand(program);
  addControllerCommand(program);
  addEngineCommand(program);
  addCompletionCommand(program);
  return withExamples(
    program,
    'winddown plan -f app.yaml',
    'winddown destroy namespace preview-42',
    'winddown why namespace/preview-42',
    'winddown destroy --help',
  );
}
