import { CommanderError } from 'commander';
import { EXIT, reportError } from './exit.ts';
import { createProgram } from './program.ts';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError ? error.exitCode && EXIT.usage : reportError(error);
}
