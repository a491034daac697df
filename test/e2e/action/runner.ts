import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { load } from 'js-yaml';
import { user } from '../../support/e2e.ts';
import type { Env } from '../../support/sandbox.ts';
import { inRepository } from '../service/support.ts';

interface Action {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, { value: string }>;
  runs: { steps: { id?: string; run: string; env: Record<string, string> }[] };
}

const action = load(readFileSync(inRepository('action.yml'), 'utf8')) as Action;
const PATH_WITHOUT_WINDDOWN = user.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, 'winddown')));

/** Stands in for GitHub's runner. Like it, this pastes the values of expressions into a step's `env` and its `run`. */
export async function runAction(inputs: Record<string, string>, env: Env = {}, repository = '') {
  const folder = mkdtempSync(join(user.folder, 'job-'));
  const context = new Map([['github.action_repository', repository]]);
  for (const [name, input] of Object.entries(action.inputs))
    context.set(`inputs.${name}`, inputs[name] ?? input.default ?? '');
  const evaluate = (template: string) => template.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => context.get(name) ?? '');
  const files = Object.fromEntries(
    ['PATH', 'OUTPUT', 'STEP_SUMMARY'].map((name) => [`GITHUB_${name}`, join(folder, name)]),
  );
  for (const file of Object.values(files)) writeFileSync(file, '');
  const linesOf = (file: string) => readFileSync(file, 'utf8').split('\n').filter(Boolean);

  let [code, log] = [0, ''];
  for (const step of action.runs.steps) {
    const child = spawn('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', evaluate(step.run)], {
      cwd: folder,
      stdio: ['ignore', 'pipe', 'inherit'],
      env: {
        ...user.env,
        ...files,
        PATH: [...linesOf(files.GITHUB_PATH), ...PATH_WITHOUT_WINDDOWN].join(delimiter),
        CI: 'true',
        GITHUB_ACTION_PATH: inRepository('.'),
        RUNNER_TEMP: folder,
        ...env,
        ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, evaluate(value)])),
      },
    });
    const [[exitCode], output] = await Promise.all([once(child, 'close'), text(child.stdout)]);
    [code, log] = [exitCode, log + output];
    for (const [name, value] of linesOf(files.GITHUB_OUTPUT).map((line) => line.split('=')))
      context.set(`steps.${step.id}.outputs.${name}`, value);
    if (code !== 0) break;
  }
  const outputs = Object.fromEntries(
    Object.entries(action.outputs).map(([name, { value }]) => [name, evaluate(value)]),
  );
  return { code, log, folder, outputs, summary: readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8') };
}
