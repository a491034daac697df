// A target that exists only in the list must work everywhere, with no change to any other file.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, it, onTestFinished, vi } from 'vitest';
import { authorizeRequest } from '../../src/api/access.ts';
import { complete } from '../../src/cli/complete.ts';
import { createProgram } from '../../src/cli/program.ts';
import { requestOf } from '../../src/cli/request.ts';
import { withRequestFlags } from '../../src/cli/request-flags.ts';
import { addTargetCommands } from '../../src/cli/target-commands.ts';
import { readControllerConfig } from '../../src/controller/config.ts';
import { watchedBy } from '../../src/controller/kinds.ts';
import { scopeOf } from '../../src/planning/targets/index.ts';
import { describeTarget, identify } from '../../src/targets/identity.ts';
import { lostByJoining } from '../../src/targets/joining.ts';
import { Request } from '../../src/targets/request.ts';

vi.mock('../../src/targets/list.ts', async (original) => {
  const z = await import('zod');
  const { booleanField, describeByName, identifyByName, namespaceField } = await import('../../src/targets/parts.ts');
  const widget = {
    type: 'widget',
    schema: () =>
      z.strictObject({
        type: z.literal('widget'),
        namespace: namespaceField(),
        name: z.string(),
        withGears: booleanField(),
      }),
    loadPlanner: async () => async (target, context) => ({
      members: [],
      notes: [`${context.namespace}/${target.name}`],
    }),
    identify: identifyByName,
    describe: describeByName,
    usesCloud: false,
    commandLine: { operand: 'NAME', flags: [{ name: 'with-gears', help: 'also delete its gears' }] },
    controller: { roots: { group: 'example.com', kinds: ['Widget'] }, defaultKind: 'Widget', options: ['withGears'] },
  };
  const region = { name: 'region', value: '<name>', help: 'where it is', required: true };
  const farm = {
    type: 'farm',
    schema: () => z.strictObject({ type: z.literal('farm'), name: z.string(), region: z.string() }),
    usesCloud: true,
    commandLine: { operand: 'NAME', subcommand: { flags: [region], examples: ['farm old --region north'] } },
  };
  return { TARGETS: [...(await original()).TARGETS, widget, farm] };
});

const cluster = { id: 'id', server: 'https://cluster', name: 'test', namespace: 'default' };
const target = { type: 'widget', name: 'w', withGears: true };

async function parse(line: string) {
  const command = withRequestFlags(new Command('plan'))
    .exitOverride()
    .configureOutput({ writeErr() {} });
  let request: unknown;
  const act = async (words, flags) => {
    request = await requestOf(words, flags);
  };
  addTargetCommands(command.action(act), act);
  await command.parseAsync(line.split(' '), { from: 'user' });
  return request;
}

it('is read from the command line, and its flag is refused for other targets', async () => {
  expect((await parse('widget w -n shop --with-gears')).target).toEqual({ ...target, namespace: 'shop' });
  await expect(parse('helm w --with-gears')).rejects.toThrow('--with-gears is only for widget targets');
  await expect(parse('widget w --take-over')).rejects.toThrow('--take-over is only for');
});

it('may have a subcommand with a name and a required flag', async () => {
  expect((await parse('farm old --region north')).target).toEqual({ type: 'farm', name: 'old', region: 'north' });
  await expect(parse('farm old')).rejects.toThrow("required option '--region <name>'");
  await expect(parse('farm old --region north -n shop')).rejects.toThrow('-n cannot be used with a farm target');
});

it('is in the help and in completion', () => {
  const program = createProgram();
  const help = program.commands.find((command) => command.name() === 'destroy').helpInformation();
  expect(help).toMatch(/widget\s+NAME[\s\S]*--with-gears\s+widget: also delete its gears/);
  expect(complete(program, ['destroy', 'wi'])).toEqual([['widget']]);
});

it('is checked, locked, described, joined and planned', async () => {
  const [geared, plain] = [target, { type: 'widget', name: 'w' }].map((each) => Request.parse({ target: each }));
  expect(Request.safeParse({ target: { ...target, name: 1 } }).success).toBe(false);
  expect(identify(geared, cluster).lock).toBe(identify(plain, cluster).lock);
  expect(identify(geared, cluster).scope).not.toBe(identify(plain, cluster).scope);
  expect(describeTarget(geared.target, cluster)).toBe('widget default/w');
  expect(lostByJoining({ request: plain, namespace: 'default' }, { request: geared, namespace: 'default' })).toEqual([
    '--with-gears is set in this request, but not set in the run',
  ]);
  expect((await scopeOf({ request: geared, cluster })).notes).toEqual(['default/w']);
});

it("counts against a token's cloud limit only if it uses a cloud", () => {
  const policy = {
    token: 'ci',
    cloudProfiles: [],
    namespaces: ['*', 'default'],
    overrides: [],
    requireApproval: false,
  };
  const check = (target) => () => authorizeRequest({ name: 'ci', policy }, 'plan', Request.parse({ target }));
  expect(check({ type: 'farm', name: 'old', region: 'north' })).toThrow('cloudProfile');
  expect(check(target)).not.toThrow();
});

it('can be watched by the controller', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'winddown-target-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'config.yaml');
  writeFileSync(file, 'kinds: [{ target: widget, withGears: true }]');
  const config = await readControllerConfig(file);
  const [watched] = watchedBy(config.kinds[0], { find: (kind) => ({ ...kind, namespaced: true }) }, config);
  expect(watched.type).toMatchObject({ group: 'example.com', kind: 'Widget' });
  const request = watched.requestFor({ kind: 'Widget', namespace: 'shop', name: 'w' });
  expect(request.target).toEqual({ ...target, namespace: 'shop' });
});
