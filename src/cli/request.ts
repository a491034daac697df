import { readUserIntegrations } from '../files/integrations.ts';
import { readManifests } from '../files/manifests.ts';
import { labelOf, readDocument } from '../files/read.ts';
import { InputError } from '../model/errors.ts';
import { fieldLabel, problemsIn } from '../model/input.ts';
import { flagName } from '../model/text.ts';
import type { Flag } from '../targets/descriptor.ts';
import { camelCase } from '../targets/flags.ts';
import { findDescriptor, typesWhere } from '../targets/index.ts';
import { refuseMistypedName } from '../targets/mistyped-names.ts';
import { Request } from '../targets/request.ts';
import { checkEachFlags, EACH_OPERANDS } from './each.ts';
import { NAMED_TARGETS, REQUEST_FIELDS, type RequestFlags, TARGET_FLAGS, typesTaking } from './request-flags.ts';
import { valueOfFlag } from './target-flags.ts';

type RawTarget = { type: string } & Record<string, unknown>;

const defined = (fields: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** `cm,secret`. */
function kindsIn(word: string): string[] {
  const kinds = word.split(',');
  if (kinds.includes('')) throw new InputError(`"${word}" has an empty kind`);
  if (!kinds.includes('all')) return kinds;
  throw new InputError(
    `kubectl's "all" is only some kinds: name them, as in deploy,svc, or give -l alone for every kind`,
  );
}

function selectorTarget([kinds, ...names]: string[], { selector, allNamespaces }: RequestFlags): RawTarget {
  if (names.length > 0 || kinds?.includes('/') || findDescriptor(kinds)?.commandLine.operand)
    throw new InputError('-l takes no names: give -l SELECTOR, or KIND,KIND -l SELECTOR, or add --each');
  return { type: 'selector', selector, allNamespaces, kinds: kinds === undefined ? undefined : kindsIn(kinds) };
}

async function manifestsTarget(paths: string[], { recursive }: RequestFlags): Promise<RawTarget> {
  const objects = await readManifests(paths, { recursive });
  if (objects.length === 0) throw new InputError(`no objects in ${paths.map(labelOf).join(', ')}`);
  return { type: 'manifests', objects };
}

async function kustomizationTarget(folder: string): Promise<RawTarget> {
  const objects = await (await import('../files/kustomize.ts')).readKustomization(folder);
  if (objects.length === 0) throw new InputError(`${folder} renders to no objects`);
  return { type: 'manifests', objects };
}

/** The target's fields that its own flags set. */
async function fieldsFrom(own: Flag[], given: RequestFlags): Promise<Record<string, unknown>> {
  const fields: Record<string, unknown> = {};
  for (const flag of own) {
    const { field = camelCase(flag.name), reads } = flag;
    const value = valueOfFlag(flag, given);
    if (value === undefined || field === false || reads === 'credentials') continue;
    fields[field] = reads ? await readManifests(value as string[], { recursive: given.recursive }) : value;
  }
  return fields;
}

const ownFieldsOf = (type: string, given: RequestFlags): Promise<Record<string, unknown>> =>
  fieldsFrom(findDescriptor(type)?.commandLine.flags ?? [], given);

/** Refuses a flag that the target does not take, which would otherwise be ignored silently. */
function checkFlagsApply(type: string, given: RequestFlags): void {
  const check = (name: string, types: string[]): void => {
    if (!types.includes(type)) throw new InputError(`${name} is only for ${types.join(', ')} targets`);
  };
  for (const field of ['recursive', 'allNamespaces'] as const) {
    if (given[field])
      check(
        flagName(field),
        typesWhere(({ commandLine }) => commandLine.kubectlFlags?.includes(field)),
      );
  }
  for (const flag of TARGET_FLAGS) {
    if (valueOfFlag(flag, given) !== undefined) check(`--${flag.name}`, typesTaking(flag));
  }
}

async function wordsTarget([first = '', ...names]: string[], flags: RequestFlags): Promise<RawTarget> {
  const { subcommand } = flags;
  if (subcommand) return { type: first, ...subcommand.fields, ...(await fieldsFrom(subcommand.flags, flags)) };
  for (const word of [first, ...names]) refuseMistypedName(word, "--each, as in: KIND 'pr-*' --each");
  if (NAMED_TARGETS.includes(first)) {
    if (names.length !== 1)
      throw new InputError(`${first} takes one name: ${first} ${findDescriptor(first)?.commandLine.operand}`);
    return { type: first, name: names[0] };
  }
  const slashed = first.includes('/');
  if (!slashed && names.length === 0)
    throw new InputError(`"${first}" needs names or labels: ${first} NAME, or ${first} -l SELECTOR`);
  if (names.some((name) => name.includes('/') !== slashed))
    throw new InputError('give either KIND/NAME... or KIND NAME...');
  const refs = slashed ? [first, ...names] : kindsIn(first).flatMap((kind) => names.map((name) => `${kind}/${name}`));
  const namespace = refs.length === 1 ? /^(?:ns|namespaces?)\/(.+)$/i.exec(refs[0] ?? '')?.[1] : undefined;
  return namespace ? { type: 'namespace', name: namespace } : { type: 'objects', refs };
}

async function eachTarget([first, ...patterns]: string[], flags: RequestFlags): Promise<RawTarget> {
  if (first === undefined || first.includes('/') || patterns.length > 1)
    throw new InputError(`--each takes ${EACH_OPERANDS}, and at most one name pattern, as in: namespace 'pr-*' --each`);
  const descriptor = findDescriptor(first);
  if (descriptor?.commandLine.operand && !descriptor.loadFinder)
    throw new InputError(`--each cannot match ${first} targets`);
  const { selector, namespace, allNamespaces, olderThan, parallel } = flags;
  // The flags that apply are those of the targets that it matches.
  const type = descriptor?.loadFinder ? first : 'objects';
  checkFlagsApply(type, { ...flags, allNamespaces: false });
  const fields = await ownFieldsOf(type, flags);
  const options = Object.keys(fields).length > 0 ? fields : undefined;
  const [name] = patterns;
  return {
    type: 'each',
    kinds: kindsIn(first),
    namespace,
    allNamespaces,
    selector,
    name,
    olderThan,
    parallel,
    options,
  };
}

async function givenTarget(words: string[], flags: RequestFlags): Promise<RawTarget> {
  const { filename, kustomize, selector } = flags;
  if (filename) return manifestsTarget(filename, flags);
  if (kustomize !== undefined) return kustomizationTarget(kustomize);
  return selector !== undefined ? selectorTarget(words, flags) : wordsTarget(words, flags);
}

async function targetOf(words: string[], flags: RequestFlags): Promise<RawTarget> {
  if (flags.each) return eachTarget(words, flags);
  const { namespace } = flags;
  const given = await givenTarget(words, flags);
  const target = { ...given, ...(await ownFieldsOf(given.type, flags)) };
  if (findDescriptor(target.type)?.schema().shape.namespace) return { ...target, namespace };
  // kubectl ignores -n when it deletes a Namespace. Elsewhere, the user may believe that it limits the scope.
  if (namespace === undefined || target.type === 'namespace') return target;
  throw new InputError(`-n cannot be used with a ${target.type} target`);
}

/** Flags override what a request file says. */
export async function requestOf(words: string[], flags: RequestFlags): Promise<Request> {
  checkEachFlags(flags);
  const sources = [flags.filename, flags.kustomize, flags.request, flags.selector ?? words[0]].filter(
    (source) => source !== undefined,
  );
  if (sources.length !== 1) {
    throw new InputError(
      `give ${sources.length > 1 ? 'only ' : ''}one target: -f, -k, -l, --request, or names such as deployment/web`,
    );
  }
  if (flags.request && flags.namespace !== undefined)
    throw new InputError('-n cannot be used with --request: set target.namespace in the file');
  const base = flags.request ? await readDocument(flags.request) : { target: await targetOf(words, flags) };

  if (!flags.each) checkFlagsApply(flags.request ? '--request' : (base as { target: RawTarget }).target.type, flags);
  const overrides = defined({
    ...Object.fromEntries(REQUEST_FIELDS.map((field) => [field, flags[field]])),
    autoApprove: flags.yes,
  });
  // kubectl takes this flag with any target, so it is no error where it has no effect.
  const { target } = base as { target?: RawTarget };
  if (
    flags.ignoreNotFound &&
    target &&
    findDescriptor(target.type)?.commandLine.kubectlFlags?.includes('ignoreNotFound')
  )
    target.ignoreNotFound = true;
  // A flag must never remove a `keep` that the file sets.
  const { keep } = base as { keep?: unknown };
  if (Array.isArray(keep) && overrides.keep) overrides.keep = keep.concat(overrides.keep);
  const { integrations: inFile = [] } = base as { integrations?: unknown };
  const own = (await readUserIntegrations(flags.integration)).map(({ integration }) => integration);
  const knowledge = own.length > 0 && Array.isArray(inFile) ? { integrations: [...inFile, ...own] } : {};
  const parsed = Request.safeParse({ ...(base as object), ...overrides, ...knowledge });
  if (parsed.success) return parsed.data;
  const problems = problemsIn(parsed.error, (path) => {
    const field = String(path[0]);
    if (field in overrides) return `${flagName(field)}: `;
    if (flags.request) return `${labelOf(flags.request)}: ${fieldLabel(path)}`;
    if (path[1] === 'olderThan' || path[1] === 'parallel') return `${flagName(path[1])}: `;
    return path.join('.') === 'target.namespace' ? `-n "${flags.namespace}" ` : fieldLabel(path);
  });
  throw new InputError(problems);
}
