import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { expect } from 'vitest';
import { eventually, user } from './e2e.ts';

/** Runs a shell command on a pseudo-terminal, which script(1) provides. */
export function inTerminal(command: string, env = user.env) {
  const line = `stty cols 200 rows 50; ${command}`;
  const args = process.platform === 'linux' ? ['-qec', line, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', line];
  const child = spawn('script', args, { env: { ...env, TERM: 'xterm', SHELL: '/bin/sh' } });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const screen = () => stripVTControlCharacters(output);
  return {
    screen,
    /** All that was written, with its control sequences. */
    written: () => output,
    shows: (text: string) => eventually(() => expect(screen()).toContain(text), 60_000),
    type: (keys: string) => child.stdin.write(keys),
    code: once(child, 'close').then(([code]) => code),
  };
}
