import { readManifests } from '../files/manifests.ts';
import { labelOf, readDocument } from '../files/read.ts';
import { InputError } from '../model/errors.ts';
import { parseInput } from '../model/input.ts';
import { Request } from '../model/request.ts';
import { flagName } from '../model/text.ts';
import { REQUEST_FIELDS, type RequestFlags } from './request-flags.ts';

/** The flags that only some targets take. Given with another, they would be silently ignored. */
const TARGET_FLAGS: Record<string, string[]> = {
  recursive: ['manifests', 'inventory'],
  allNamespaces: ['selector'],
  keepHistory: ['helm'],
  noHooks: ['helm'],
  pruneTo: ['inventory'],
  inventoryPolicy: ['inventory'],
  takeOver: ['kubeblocks', 'kyma-module', 'appmesh'],
  deleteMembers: ['appmesh'],
};

export const NAMED_TARGETS = ['helm', 'inventory', 'kubeblocks', 'kyma-module', 'appmesh'];

type RawTarget = { type: string } & Record<string, unknown>;

const defined = (fields: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

async function manifestsTarget(paths: string[], { recursive }: RequestFlags): Promise<RawTarget> {
  const objects = await readManifests(paths, { recursive });
  if (objects.length === 0) throw new InputError(`no objects in ${paths.map(labelOf).join(', ')}`);
  return { type: 'manifests', objects };
}

async function wordsTarget([first = '', ...names]: string[], flags: RequestFlags): Promise<RawTarget> {
  if (flags.hypershift) return { type: 'hypershift', ...flags.hypershift };
  if (NAMED_TARGETS.includes(first)) {
    if (names.length !== 1) throw new InputError(`${first} takes one name`);
    const { noHooks, keepHistory, takeOver, deleteMembers, inventoryPolicy: policy, recursive } = flags;
    const pruneTo = flags.pruneTo && (await readManifests(flags.pruneTo, { recursive }));
    return {
      type: first,
      name: names[0],
      ...defined({ noHooks, keepHistory, takeOver, deleteMembers, policy, pruneTo }),
    };
  }
  const slashed = first.includes('/');
  if (!slashed && names.length === 0) throw new InputError(`"${first}" needs a name: ${first}/NAME`);
  if (names.some((name) => name.includes('/') !== slashed))
    throw new InputError('give either KIND/NAME... or KIND NAME...');
  const refs = slashed ? [first, ...names] : names.map((name) => `${first}/${name}`);
  const namespace = refs.length === 1 ? /^(?:ns|namespaces?)\/(.+)$/i.exec(refs[0] ?? '')?.[1] : undefined;
  return namespace ? { type: 'namespace', name: namespace } : { type: 'objects', refs };
}

async function targetOf(words: string[], flags: RequestFlags): Promise<RawTarget> {
  const { filename, selector, allNamespaces, namespace } = flags;
  const target = filename
    ? await manifestsTarget(filename, flags)
    : selector !== undefined
      ? { type: 'selector', selector, allNamespaces }
      : await wordsTarget(words, flags);
  return target.type === 'namespace' ? target : { ...target, namespace };
}

/** Flags override what a request file says. */
export async function requestOf(words: string[], given: RequestFlags): Promise<Request> {
  const flags: RequestFlags = { ...given, noHooks: given.hooks === false || undefined };
  const sources = [flags.filename, flags.selector, flags.request, words[0]].filter((source) => source !== undefined);
  if (sources.length !== 1) {
    throw new InputError(
      `give ${sources.length > 1 ? 'only ' : ''}one target: -f, -l, --request, or names such as deployment/web`,
    );
  }
  if (flags.request && flags.namespace)
    throw new InputError('-n does not go with --request: set target.namespace in the file');
  const base = flags.request ? await readDocument(flags.request) : { target: await targetOf(words, flags) };

  const type = flags.request ? '--request' : (base as { target: RawTarget }).target.type;
  for (const [field, types] of Object.entries(TARGET_FLAGS)) {
    if (flags[field] && !types.includes(type))
      throw new InputError(`${flagName(field)} is only for ${types.join(', ')} targets`);
  }
  const overrides = defined({
    ...Object.fromEntries(REQUEST_FIELDS.map((field) => [field, flags[field]])),
    autoApprove: flags.yes,
  });
  // A flag must never cancel a file's wish to keep something.
  const { keep } = base as { keep?: unknown };
  if (Array.isArray(keep) && overrides.keep) overrides.keep = keep.concat(overrides.keep);
  try {
    return parseInput(Request, { ...(base as object), ...overrides });
  } catch (error) {
    const { message } = error as InputError;
    const field = /^\w+/.exec(message)?.[0] ?? '';
    if (field in overrides) throw new InputError(message.replace(/^[\w[\]]+/, flagName(field)));
    if (flags.request) throw new InputError(`${labelOf(flags.request)}: ${message}`);
    throw new InputError(message.replace(/^target\.namespace:/, () => `-n "${flags.namespace}"`));
  }
}
