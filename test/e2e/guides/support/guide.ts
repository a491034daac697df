import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import xterm from '@xterm/headless';
import { expect } from 'vitest';
import { controlPlane, eventually, user } from '../../../support/e2e.ts';
import { findProgram } from '../../../support/programs.ts';
import { BIN, type Env } from '../../../support/sandbox.ts';
import { inTerminal } from '../../../support/terminal.ts';
import { type Identifiers, readTranscript, showsTheSame, withRealIdentifiers } from './transcript.ts';

export type Guide = Awaited<ReturnType<typeof openGuide>>;

const QUESTION = '[y/N]';

/** The lines that are left on a terminal once progress lines have been drawn over. */
async function screenAfter(written: string): Promise<string> {
  const terminal = new xterm.Terminal({ cols: 200, rows: 50, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(written, resolve));
  const { active } = terminal.buffer;
  const rows = Array.from({ length: active.length }, (_, at) => active.getLine(at));
  const text = rows.map((row) => `${row.isWrapped ? '' : '\n'}${row.translateToString(true)}`).join('');
  terminal.dispose();
  return text.slice(1).replace(/ +$/gm, '').trimEnd();
}

/** A reader of one guide, with a shell in an empty folder. Their kubeconfig's context is named `staging`. */
export async function openGuide(path: string) {
  const { commands, files, strays } = readTranscript(readFileSync(path, 'utf8'));
  const folder = mkdtempSync(join(user.folder, 'guide-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

  const bin = join(folder, '.bin');
  mkdirSync(bin);
  const programs = { winddown: BIN, kubectl: await findProgram('kubectl'), helm: await findProgram('helm') };
  for (const [name, program] of Object.entries(programs)) symlinkSync(program, join(bin, name));
  const env: Env = { ...user.env, PATH: [bin, user.env.PATH].join(delimiter), NO_COLOR: '1' };
  const identifiers: Identifiers = new Map();
  /** The scene's servers on loopback, by the URLs that the guide's commands have for them. */
  const servers: Record<string, string> = {};

  function useKubeconfig(kubeconfig: string, context = 'staging'): void {
    env.KUBECONFIG = join(folder, '.kubeconfig');
    writeFileSync(env.KUBECONFIG, readFileSync(kubeconfig, 'utf8').replaceAll('"test"', `"${context}"`), {
      mode: 0o600,
    });
  }
  useKubeconfig(controlPlane.kubeconfig);

  /** Runs the guide's next command, which must contain `words`, and types the answer that the guide shows. */
  async function run(words: string, exitCode = 0): Promise<void> {
    const { text, shown } = commands.shift() ?? { text: 'no further command', shown: '' };
    expect(text).toContain(words);
    const command = withRealIdentifiers(text, identifiers).replace(/https:\/\/\S+/g, (url) => {
      if (!servers[url]) throw new Error(`The scene has no server for ${url}`);
      return servers[url];
    });
    // Exported variables carry over to the next command.
    const script = `trap 'export -p > .exported' EXIT; . ./.exported\n${command}\n`;
    writeFileSync(join(folder, '.exported'), '', { flag: 'a' });
    writeFileSync(join(folder, '.command'), script);
    const terminal = inTerminal(`cd '${folder}' && sh .command`, env);
    const question = shown.split('\n').find((line) => line.includes(QUESTION));
    if (question) {
      let hasEnded = false;
      void terminal.code.then(() => (hasEnded = true));
      await eventually(() => hasEnded || terminal.screen().includes(QUESTION));
      if (!hasEnded) terminal.type(`${question.split(' ').at(-1)}\r`);
    }
    const code = await terminal.code;
    const screen = await screenAfter(terminal.written());
    expect(code, `$ ${text}\n${screen}`).toBe(exitCode);
    if (!showsTheSame(shown, screen, identifiers)) expect(screen, `${path}: $ ${text}`).toBe(shown);
  }

  return { folder, env, servers, useKubeconfig, run, notRun: () => [...commands.map(({ text }) => text), ...strays] };
}
