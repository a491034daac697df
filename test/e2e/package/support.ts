import { execFile } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { type AwsCloud, REGION } from '../../support/aws/cloud.ts';
import { createVpc } from '../../support/aws/parts.ts';
import { standing } from '../../support/aws/standing.ts';
import { cluster, unique } from '../../support/e2e.ts';
import type { Env } from '../../support/sandbox.ts';
import { azureSite, powerVsSite } from '../hypershift/sites.ts';

/** Runs an installed winddown, and gives what it printed. */
export type Winddown = (args: string[], env?: Env) => Promise<string>;

export async function run(program: string, args: string[], cwd: string, env: Env) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: Infinity }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** Deletes something in each cloud, so each SDK must load, sign in and read its answers. */
export async function expectEachCloudToWork(winddown: Winddown, aws: AwsCloud) {
  const namespace = await cluster.namespace();
  const destroy = (platform, name, flags, env) =>
    winddown(
      ['destroy', 'hypershift', platform, '--name', name, '--infra-id', name, '-n', namespace, '--yes', ...flags],
      env,
    );

  const name = unique('c');
  const [own, other] = [await createVpc(aws.admin, name), await createVpc(aws.admin, `${name}-2`)];
  // A credentials file is read on a thread, which has an entry point of its own.
  const profile = aws.file(name, '[default]\naws_access_key_id=testing\naws_secret_access_key=testing\n');
  await destroy('aws', name, ['--aws-creds', profile, '--region', REGION, '--base-domain', 'example.test'], aws.env);
  expect(await standing(aws.admin, [own, other])).toEqual([other]);

  const sites = { azure: (id) => azureSite(id), powervs: (id) => powerVsSite(id, namespace) };
  for (const [platform, build] of Object.entries(sites)) {
    const infraId = unique('c');
    const site = await build(infraId);
    expect(site.left()).not.toEqual([]);
    await destroy(platform, infraId, [...site.flags, ...site.specFlags], site.env);
    expect(site.left()).toEqual([]);
  }
}

const CLOUD_SDK = /node_modules\/(@aws-sdk|@smithy|@azure|@ibm-cloud|ibm-cloud-sdk-core)\//;

/** With `env`, a command and the engine that it starts note each module that they load. */
export function recordModules(folder: string) {
  const log = join(folder, 'modules.log');
  rmSync(log, { force: true });
  const hook = `
    import { appendFileSync } from 'node:fs';
    import { registerHooks } from 'node:module';
    registerHooks({ load: (url, context, next) => (appendFileSync(${JSON.stringify(log)}, url + '\\n'), next(url, context)) });`;
  const loaded = () => readFileSync(log, 'utf8').trim().split('\n');
  return {
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(hook).replaceAll("'", '%27')}` },
    loaded,
    ofClouds: () => loaded().filter((url) => CLOUD_SDK.test(url)),
  };
}
