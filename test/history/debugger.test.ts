import { on, once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { WORKFLOW_BUNDLE } from '../../src/temporal/bundle.ts';
import { NAMES, offline, pathOf, textOf } from './recorded.ts';

const bundle = readFileSync(WORKFLOW_BUNDLE, 'utf8');
const mapIn = (text) => Buffer.from(text.slice(text.lastIndexOf('base64,') + 'base64,'.length), 'base64').toString();

it('stops at a breakpoint in workflow code, which the source map leads back to its .ts file', async () => {
  const env = { NODE_OPTIONS: '--inspect-wait=127.0.0.1:0' };
  const { child, finished } = offline.spawn(['replay', pathOf('cancelled')], { env });
  onTestFinished(() => void child.kill());
  const [notice] = await once(child.stderr, 'data');
  const socket = new WebSocket(/ws:\S+/.exec(String(notice))[0]);
  await once(socket, 'open');
  const send = (method, params = {}) => socket.send(JSON.stringify({ id: 1, method, params }));

  const statement = 'run.record(result);\n    if (schedule)';
  const lineNumber = bundle.slice(0, bundle.indexOf(statement)).split('\n').length - 1;
  send('Debugger.enable');
  send('Debugger.setBreakpointByUrl', { urlRegex: 'workflow-bundle\\.js$', lineNumber });
  send('Runtime.runIfWaitingForDebugger');

  const scripts = new Map();
  let location: { scriptId: string; lineNumber: number; columnNumber: number };
  for await (const [{ data }] of on(socket, 'message')) {
    const { method, params } = JSON.parse(data);
    if (method === 'Debugger.scriptParsed') scripts.set(params.scriptId, params);
    location = method === 'Debugger.paused' && params.callFrames[0].location;
    if (location) break;
  }
  socket.close();

  const map = new SourceMap(JSON.parse(mapIn(scripts.get(location.scriptId).sourceMapURL)));
  const { originalSource, originalLine } = map.findEntry(location.lineNumber, location.columnNumber);
  const file = resolve(dirname(WORKFLOW_BUNDLE), originalSource);
  expect(file).toBe(fileURLToPath(new URL('../../src/workflows/interpreter.ts', import.meta.url)));
  expect(readFileSync(file, 'utf8').split('\n')[originalLine].trim()).toBe('run.record(result);');
  expect((await finished).code).toBe(0);
});

it('leaves no path of the build machine in dist', () => {
  const dist = dirname(WORKFLOW_BUNDLE);
  const texts = globSync('**/*.{js,map,ts}', { cwd: dist }).map((file) => readFileSync(join(dist, file), 'utf8'));
  expect([...texts, mapIn(bundle)].filter((text) => text.includes(`${dirname(dist)}/dist`))).toHaveLength(0);
  expect(JSON.parse(mapIn(bundle)).sources.filter((source) => /^\/|^\.\.\/\.\./.test(source))).toEqual([]);
});

it.for(NAMES)('%s names no host, user or path of the machine that recorded it', (name) => {
  const text = textOf(name);
  const valuesOf = (field) => [...new Set(text.match(new RegExp(`(?<="(${field})":")[^"]*`, 'g')))];
  expect(valuesOf('identity').filter((identity) => !/^winddown-\w{8}$/.test(identity))).toEqual([]);
  expect(valuesOf('by|requestedBy')).toEqual(['on-call']);
  // The only paths that a history may hold are those of the Kubernetes API, and the names of EKS's log groups.
  expect(text).not.toMatch(/node_modules|file:\/\/|"\/(?!apis?\/|aws\/eks\/)\w+\//);
});
