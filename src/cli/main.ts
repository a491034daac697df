import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { addDestroyCommands } from './commands/destroy.ts';
import { addEngineCommand } from './commands/engine.ts';
import { addHistoryCommands } from './commands/history.ts';
import { addRunCommands } from './commands/runs.ts';
import { addServeCommand } from './commands/serve.ts';
import { addSteeringCommands } from './commands/steering.ts';
import { addWhyCommand } from './commands/why.ts';
import { addWorkerCommand } from './commands/worker.ts';
import { EXIT, reportError } from './exit.ts';
import { printable } from './terminal.ts';

function createProgram(): Command {
  const program = new Command('winddown')
    .description('Deletes things on Kubernetes and in the clouds behind it: in order, durably, and only as planned.')
    .version(createRequire(import.meta.url)('../../package.json').version)
    .configureOutput({
      outputError: (text, write) => write(`${text.trimEnd().split('\n').map(printable).join('\n')}\n`),
    })
    .exitOverride();
  addDestroyCommands(program);
  addWhyCommand(program);
  addRunCommands(program);
  addSteeringCommands(program);
  addHistoryCommands(program);
  addWorkerCommand(program);
  addServeCommand(program);
  addEngineCommand(program);
  return program;
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError ? error.exitCode && EXIT.usage : reportError(error);
}
