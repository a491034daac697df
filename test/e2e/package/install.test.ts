import { hash } from 'node:crypto';
import { cpSync, existsSync, globSync, mkdtempSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import { extract } from 'tar';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { cluster, controlPlane, unique } from '../../support/e2e.ts';
import { findProgram } from '../../support/programs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { azureSite } from '../hypershift/sites.ts';
import { configMap, inRepository, requestFor } from '../service/support.ts';
import { recordModules, run } from './support.ts';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const manifest = readJson(inRepository('package.json'));
const BUILD_INPUTS = 'package.json package-lock.json tsconfig.json LICENSE README.md .gitignore scripts src'.split(' ');
/** Source maps, and the Rust sources of Temporal's bridge. */
const NEVER_LOADED = /\.map$|\/core-bridge\/sdk-core$/;

const folder = mkdtempSync(join(tmpdir(), 'winddown-package-'));
const source = join(folder, 'source');
const project = join(folder, 'project');
const installed = join(project, 'node_modules/winddown');

/** The user's own npm settings and Node, without this checkout's tools. */
const hostEnv = {
  ...process.env,
  PATH: process.env.PATH.split(delimiter)
    .filter((each) => !each.includes('node_modules'))
    .join(delimiter),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};

let user: Sandbox;
const winddown = (args, env = {}) =>
  run(join(project, 'node_modules/.bin/winddown'), args, project, { ...user.env, ...env });
const node = (args, env = {}) => run(process.execPath, args, project, { ...user.env, ...env });

/** Given each tarball's address, npm takes it from its cache, and does not first fetch the list of all its versions. */
async function withAddresses(lock) {
  const registry = (await run('npm', ['config', 'get', 'registry'], folder, hostEnv)).trim().replace(/\/$/, '');
  const entries = Object.entries(lock.packages).map(([path, entry]) => {
    const name = entry.name ?? path.split('node_modules/').at(-1);
    return [
      path,
      path ? { ...entry, resolved: `${registry}/${name}/-/${basename(name)}-${entry.version}.tgz` } : entry,
    ];
  });
  return { ...lock, packages: Object.fromEntries(entries) };
}

beforeAll(async () => {
  for (const name of [...BUILD_INPUTS, ...manifest.files])
    cpSync(inRepository(name), join(source, name), { recursive: true });
  const lock = readJson(inRepository('package-lock.json'));
  writeFileSync(join(source, 'package-lock.json'), JSON.stringify(await withAddresses(lock)));
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((s) => ['-c', s]);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Snapshot']])
    await run('git', [...settings, ...args], source, hostEnv);

  // Copying is much quicker than unpacking. npm then removes whatever the package does not depend on.
  const { packages } = lock;
  const needed = Object.keys(packages).filter((path) => path && !packages[path].dev && existsSync(inRepository(path)));
  for (const path of needed.filter((path) => !path.includes('/node_modules/')))
    cpSync(inRepository(path), join(project, path), { recursive: true, filter: (file) => !NEVER_LOADED.test(file) });
  writeFileSync(join(project, 'package.json'), '{ "type": "module", "private": true }');

  await run('npm', ['install', `git+file://${source}`], project, hostEnv);
  user = await Sandbox.create(controlPlane.kubeconfig);
}, 600_000);
afterAll(async () => {
  await user?.remove();
  await rm(folder, { recursive: true, force: true });
});

it('holds the same files from `npm pack` as from a git URL', async () => {
  // In case this npm builds all the same. It must not do so in the checkout, whose dist/ other tests are running.
  symlinkSync(inRepository('node_modules'), join(source, 'node_modules'));
  const tarball = await run('npm', ['pack', '--silent', '--ignore-scripts'], source, hostEnv);
  await extract({ file: join(source, tarball.trim()), cwd: folder });

  // The workflow bundle's source map depends on the folder of the build, and so does the build's ID.
  const digestsIn = (cwd) =>
    globSync('**', { cwd, exclude: ['node_modules', 'dist/build-id'] })
      .filter((file) => statSync(join(cwd, file)).isFile())
      .map(
        (file) =>
          `${file} ${hash('sha1', readFileSync(join(cwd, file), 'utf8').split('//# sourceMappingURL=data:')[0])}`,
      )
      .sort();
  const fromGit = digestsIn(installed);
  expect(fromGit).toContainEqual(expect.stringContaining('dist/node_modules/@aws-sdk/client-ec2/package.json'));
  expect(digestsIn(join(folder, 'package'))).toEqual(fromGit);
  expect(existsSync(join(folder, 'package/dist/build-id'))).toBe(true);
});

it('installs no sources, no build tools, and no whole SDK of a cloud', () => {
  expect(existsSync(join(installed, 'src'))).toBe(false);
  expect(globSync('{vitest,esbuild,@aws-sdk/*,@azure/*,@ibm-cloud/*}', { cwd: join(project, 'node_modules') })).toEqual(
    [],
  );
});

it('is a kubectl plugin too', async () => {
  const env = { ...user.env, PATH: join(project, 'node_modules/.bin') + delimiter + user.env.PATH };
  expect(await run(await findProgram('kubectl'), ['winddown', '--version'], project, env)).toBe(
    `${manifest.version}\n`,
  );
});

it('holds each page that its README links to', () => {
  const links = [...readFileSync(join(installed, 'README.md'), 'utf8').matchAll(/\]\((?!\w+:)([^)#]+)/g)];
  expect(links.length).toBeGreaterThan(5);
  expect(links.map(([, path]) => path).filter((path) => !existsSync(join(installed, path)))).toEqual([]);
});

const consumer = (request) => `
import { type Status, Winddown } from 'winddown/client';
import { createWorker, type WinddownWorker } from 'winddown/worker';

export function neverCalled(): Promise<WinddownWorker> {
  // @ts-expect-error: there is no such target
  new Winddown().plan({ target: { type: 'nonesuch' } });
  // @ts-expect-error: a port is a number
  return createWorker({ metrics: { port: 'http' } });
}

const receipt: Status = await (await new Winddown().destroy(${JSON.stringify(request)})).wait();
console.log(receipt.phase, typeof createWorker);
`;

it('destroys with the command and with the typed library, and loads no cloud SDK for that', async () => {
  const namespace = await cluster.namespace();
  const [byBin, byLibrary, bystander] = await Promise.all([1, 2, 3].map(() => configMap(namespace)));
  const modules = recordModules(folder);
  await winddown(['destroy', `configmap/${byBin.metadata.name}`, '-n', namespace, '--yes'], modules.env);

  writeFileSync(join(project, 'main.ts'), consumer(requestFor(byLibrary, { autoApprove: true })));
  const options = ['--strict', '--module', 'nodenext', '--target', 'es2024', '--types', 'node', '--skipLibCheck'];
  const tsc = inRepository('node_modules/.bin/tsc');
  const checked = (await run(tsc, [...options, '--listFiles', 'main.ts'], project, user.env)).split('\n');
  expect(await node(['main.js'], modules.env)).toBe('succeeded function\n');
  expect(await Promise.all([byBin, byLibrary, bystander].map(cluster.exists))).toEqual([false, false, true]);
  expect(modules.loaded()).toContainEqual(expect.stringContaining('/winddown/dist/worker.js'));
  expect(modules.ofClouds()).toEqual([]);

  // A type from a package that is not installed would silently become `any`.
  const imported = checked
    .filter((file) => file.includes('node_modules/winddown/'))
    .flatMap((file) => [
      ...readFileSync(resolve(project, file), 'utf8').matchAll(/(?:from |import\()['"]((?:@[\w-]+\/)?\w[^'"/]*)/g),
    ])
    .map(([, name]) => name);
  expect(imported).toContain('zod');
  expect(imported.filter((name) => !isBuiltin(name) && !manifest.dependencies[name])).toEqual([]);
});

// The library imports a package's ES modules, and the command requires its CommonJS build.
it('reaches a cloud from the library and from the command', async () => {
  const [name, namespace] = [unique('c'), await cluster.namespace()];
  const site = await azureSite(name);
  const request = {
    target: { type: 'hypershift', platform: 'azure', name, infraId: name, namespace, dnsZoneRgName: 'dns' },
  };
  const options = { credentialFiles: { 'azure-creds': site.server.credentialsFile } };
  const others = globSync(join(installed, 'dist/{api,clouds,integrations,temporal}/**/*.js'), {
    exclude: (file) => file.endsWith('-thread.js'),
  });
  const script = `
    import { plan } from 'winddown/client';
    for (const file of ${JSON.stringify(others)}) await import(file);
    console.log(JSON.stringify((await plan(${JSON.stringify(request)}, ${JSON.stringify(options)})).cloud));`;
  writeFileSync(join(project, 'cloud.js'), script);
  expect(await node(['cloud.js'], site.env)).toContain(`resourceGroups/${name}-vnet-${name}`);

  const target = ['hypershift', 'azure', '--name', name, '--infra-id', name, '-n', namespace];
  await winddown(['destroy', ...target, ...site.flags, '--yes'], site.env);
  expect(site.left()).toEqual([]);
});
