import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import * as z from 'zod';
import { readSettings } from '../files/read.ts';
import { textOrVariable } from '../files/variables.ts';
import { InputError } from '../model/errors.ts';
import { GRANTABLE_OVERRIDES, NamespaceGlob, type Policy } from '../model/policy.ts';
import { DEFAULT_PROFILE } from '../model/profiles.ts';
import { ProfileName } from '../model/request.ts';
import { log } from '../ops/log.ts';

const SAFE_LENGTH = 16;
const HEADER_SAFE = /^[!-~]+$/;
const NOT_HEADER_SAFE = 'must be printable ASCII without spaces';
const ALL = '*';

const Names = z.array(z.literal(ALL).or(ProfileName));

const TokenConfig = z.strictObject({
  name: z.string().regex(/^[\w.@-]{1,63}$/, 'must be up to 63 letters, digits or _.@-'),
  // A Secret that was made from a file usually ends with a newline.
  token: textOrVariable(process.env).pipe(z.string().trim().regex(HEADER_SAFE, NOT_HEADER_SAFE)),
  readOnly: z.boolean().default(false),
  profiles: Names.optional(),
  cloudProfiles: Names.optional(),
  namespaces: z.array(NamespaceGlob).optional(),
  overrides: z.array(z.enum([...GRANTABLE_OVERRIDES, ALL])).optional(),
  cleanups: Names.optional(),
  requireApproval: z.boolean().optional(),
});
type TokenConfig = z.infer<typeof TokenConfig>;

/** Who is calling, and what they may do. */
export interface ApiCaller {
  name: string;
  readOnly: boolean;
  mayReadMetrics: boolean;
  /** Absent for `WINDDOWN_API_TOKEN`, which may do everything. */
  policy?: Policy;
  /** The options that confine a list of runs to what the caller may see. */
  limits: { visibleTo?: Policy };
}

/** Finds the caller whose token is in an Authorization header. */
export type Authenticate = (header: string | undefined) => ApiCaller | undefined;

export interface Tokens {
  authenticate: Authenticate;
  /** A token's caller, and the key that signs its browser sessions. The key changes when the token's value does. */
  named(name: string): { caller: ApiCaller; sessionKey: Buffer } | undefined;
}

/** A comparison in constant time needs values of equal length, so tokens are compared by their digests. */
const digestOf = (token: string): Buffer => hash('sha256', token, 'buffer');

/** Undefined stands for all. */
const unlessAll = (names: string[]): string[] | undefined => (names.includes(ALL) ? undefined : names);

const isNarrowed = (names: string[] | undefined): boolean => !!names && !names.includes(ALL);

function policyOf(config: TokenConfig): Policy {
  const { name, profiles, cloudProfiles, namespaces, cleanups, overrides = [], requireApproval = false } = config;
  return {
    token: name,
    profiles: unlessAll(profiles ?? [DEFAULT_PROFILE]),
    // The worker's own cloud credentials may have nothing to do with the clusters that the token was given.
    cloudProfiles: unlessAll(cloudProfiles ?? (profiles ? [] : [DEFAULT_PROFILE])),
    // A cleanup acts outside the cluster, so it would get around the token's namespaces.
    cleanups: unlessAll(cleanups ?? (isNarrowed(namespaces) ? [] : [ALL])),
    namespaces: namespaces ?? [ALL],
    overrides,
    requireApproval,
  };
}

function callerOf(config: TokenConfig, policy: Policy | undefined): ApiCaller {
  const { name, readOnly, profiles, cloudProfiles, namespaces } = config;
  const mayReadMetrics = ![profiles, cloudProfiles, namespaces].some(isNarrowed);
  return { name, readOnly, mayReadMetrics, policy, limits: { visibleTo: policy } };
}

export async function loadTokens(single: string | undefined, file: string | undefined): Promise<Tokens> {
  const entries = file ? (await readSettings(file, z.strictObject({ tokens: z.array(TokenConfig) }))).tokens : [];
  const token = single?.trim();
  if (token && !HEADER_SAFE.test(token)) throw new InputError(`WINDDOWN_API_TOKEN ${NOT_HEADER_SAFE}`);
  const unlimited = token ? { name: 'api-token', token, readOnly: false } : undefined;
  if (unlimited) entries.push(unlimited);
  if (entries.length === 0)
    throw new InputError('the API does not start without a bearer token: set WINDDOWN_API_TOKEN or pass --tokens FILE');

  for (const entry of entries) {
    const twin = entries.find((other) => other !== entry && (other.name === entry.name || other.token === entry.token));
    if (twin) throw new InputError(`tokens "${entry.name}" and "${twin.name}" have the same name or value`);
    if (entry.token.length < SAFE_LENGTH) log.warn({ token: entry.name }, 'This token is short enough to guess');
  }

  const known = entries.map((entry) => ({
    digest: digestOf(entry.token),
    caller: callerOf(entry, entry === unlimited ? undefined : policyOf(entry)),
    sessionKey: createHmac('sha256', entry.token).update('winddown browser session').digest(),
  }));
  return {
    authenticate(header) {
      const offered = digestOf(/^Bearer +(\S+)$/i.exec(header ?? '')?.[1] ?? '');
      // Every token is compared, so the time taken does not tell which one matched.
      return known.filter(({ digest }) => timingSafeEqual(digest, offered))[0]?.caller;
    },
    named: (name) => known.find(({ caller }) => caller.name === name),
  };
}
