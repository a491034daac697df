import { createProgram } from '../../src/cli/program.ts';
import { commandsPage } from './commands.ts';
import { requestPage } from './request.ts';

const NOTICE = '<!-- Generated from the code by `npm run docs`. Do not edit. -->';

const page = (blocks: string[]): string => `${[NOTICE, ...blocks.filter(Boolean)].join('\n\n')}\n`;

/** The text of each generated page, by its path in the repository. */
export function generatedPages(): Record<string, string> {
  const program = createProgram();
  return {
    'docs/reference/commands.md': page(commandsPage(program)),
    'docs/reference/request.md': page(requestPage(program)),
  };
}
