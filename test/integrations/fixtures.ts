// Runs a fixture: a folder with objects.yaml, cases.yaml, expected.txt and perhaps integration.yaml.
// docs/contributing.md describes the format.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { diagnose } from '../../src/diagnosis/index.ts';
import { readIntegrations } from '../../src/files/integrations.ts';
import { isBuiltIn } from '../../src/kube/discovery.ts';
import { BlockedError } from '../../src/model/errors.ts';
import type { ExecutionPlan } from '../../src/model/plan.ts';
import { describe } from '../../src/model/ref.ts';
import { parseDocuments } from '../../src/model/yaml.ts';
import { knowledgeOf } from '../../src/planning/knowledge/knowledge.ts';
import { offlineCluster } from '../../src/planning/offline/objects.ts';
import { planOffline } from '../../src/planning/offline/plan.ts';
import { initialOutcomes } from '../../src/planning/plan.ts';
import { replan } from '../../src/planning/replan/replan.ts';
import { Request } from '../../src/targets/request.ts';

const readYaml = (file) => parseDocuments(readFileSync(file, 'utf8'), file).map(({ value }) => value);

/** Throws when a field is read that is neither declared, nor on the way to a declared one. */
export function guarded(value, declared, owner, path = '') {
  if (typeof value !== 'object' || value === null || declared.includes(path)) return value;
  if (Array.isArray(value)) return value.map((each) => guarded(each, declared, owner, path));
  // The search for references goes through every field of a spec, and fetches the bodies that it needs.
  let isSearched = false;
  return new Proxy(value, {
    ownKeys(target) {
      isSearched = path === 'spec';
      return Reflect.ownKeys(target);
    },
    get(target, field) {
      if (typeof field === 'symbol' || field === 'then' || isSearched) return target[field];
      const next = path ? `${path}.${field}` : field;
      if (next !== 'spec' && !declared.some((each) => each === next || each.startsWith(`${next}.`)))
        throw new Error(`${next} of ${owner} was read, but no integration declares it`);
      return guarded(target[field], declared, owner, next);
    },
  });
}

/** A cluster that returns the body of every custom resource, asked for or not, but only its declared fields. */
function strictCluster(objects, integrations) {
  const knowledge = knowledgeOf({ integrations });
  const bodyOf = (item, object, wasAskedFor) => {
    if (isBuiltIn(item)) return wasAskedFor ? object : undefined;
    const fields = knowledge.placesRead(item).flatMap(({ field }) => field ?? []);
    return guarded(object, ['metadata', ...fields], describe(item));
  };
  return offlineCluster(objects, { bodyOf });
}

const renderBlockers = (blockers, indent = '') =>
  blockers.flatMap(({ cause, message, fix, risk, because = [] }) => [
    `${indent}${cause}: ${message}`,
    `${indent}  fix: ${fix}`,
    ...(risk ? [`${indent}  risk: ${risk}`] : []),
    ...renderBlockers(because, `${indent}  `),
  ]);

const renderEntries = (entries) =>
  entries.map(
    (entry) =>
      `${entry.wave || '-'} ${entry.action.padEnd(7)} ${describe(entry)}${entry.dataLoss ? ' DATA LOSS' : ''} (${entry.reason})`,
  );

async function orRefusal(work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof BlockedError)) throw error;
    return ['refused', ...renderBlockers(error.blockers)];
  }
}

const nameOf = ({ kind, metadata }) => describe({ kind, namespace: '', ...metadata });

function without(objects, names = []) {
  expect(objects.map(nameOf)).toEqual(expect.arrayContaining(names));
  return objects.filter((object) => !names.includes(nameOf(object)));
}

function targetOf({ destroy, namespace = 'default' }, objects) {
  if (destroy === 'manifests') {
    const inScope = objects.filter(({ metadata }) => metadata.labels?.manifest !== undefined);
    const manifests = inScope.map(({ apiVersion, kind, metadata }) => ({
      apiVersion,
      kind,
      name: metadata.name,
      namespace: metadata.namespace,
    }));
    return { type: 'manifests', objects: manifests };
  }
  const [, name] = /^namespace (.+)$/.exec(destroy) ?? [];
  return name ? { type: 'namespace', name } : { type: 'objects', refs: destroy.split(' '), namespace };
}

async function planCase(given, objects, integrations) {
  const { name, destroy, namespace, absent, thenGone, ...fields } = given;
  const request = Request.parse({ target: destroy && targetOf(given, objects), integrations, ...fields });
  let first: ExecutionPlan | undefined;
  const planOn = (cluster) =>
    orRefusal(async () => {
      first = await planOffline(request, cluster);
      return [...renderEntries(first.objects), ...first.notes.map((note) => `note: ${note}`)];
    });
  const lines = await planOn(offlineCluster(objects));
  // The planner of a target such as `kubeblocks` fetches for itself, and all of a custom resource is fingerprinted then.
  if (['objects', 'manifests', 'namespace', 'selector'].includes(request.target.type))
    expect(await planOn(strictCluster(objects, integrations)), 'a body that matters was not fetched').toEqual(lines);
  if (!thenGone) return lines;
  const again = await orRefusal(async () => {
    const stored = JSON.parse(JSON.stringify(first));
    const next = await replan(offlineCluster(without(objects, thenGone)), stored, initialOutcomes(stored), [], {});
    return renderEntries(next.playbook.objects.filter((entry) => !thenGone.includes(describe(entry))));
  });
  return [...lines, `once ${thenGone.join(', ')} is gone:`, ...again];
}

async function diagnoseCase({ why }, objects, integrations) {
  const kube = offlineCluster(objects);
  const lists = await Promise.all((await kube.catalog()).types.map((type) => kube.list(type)));
  const stuck = lists.flatMap(({ items }) => items).filter((item) => describe(item) === why);
  expect(stuck).toHaveLength(1);
  const lines = renderBlockers(await diagnose(kube, stuck, undefined, { integrations }));
  return lines.map((line) => line.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME'));
}

/** The text that the folder's expected.txt must hold. */
export async function runFixture(folder) {
  const file = join(folder, 'integration.yaml');
  const integrations = existsSync(file) ? (await readIntegrations([file])).map((each) => each.integration) : undefined;
  const all = readYaml(join(folder, 'objects.yaml'));
  const sections = [];
  for (const given of readYaml(join(folder, 'cases.yaml')).flat()) {
    const lines = await (given.why ? diagnoseCase : planCase)(given, without(all, given.absent), integrations);
    sections.push([`# ${given.name}`, ...lines, ''].join('\n'));
  }
  return sections.join('\n');
}
