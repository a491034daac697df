// What a token's policy says of a request before anything is planned. `planning/limits/` checks the plan.

import type { Blocker } from '../model/blocker.ts';
import { BlockedError } from '../model/errors.ts';
import { HOLD } from '../model/markers.ts';
import { CLUSTER_SCOPE, grantsNamespace, SYSTEM_NAMESPACES } from '../model/namespace-globs.ts';
import { requestOverrides } from '../model/plan-hazards.ts';
import type { Policy } from '../model/policy.ts';
import { DEFAULT_PROFILE, fieldOutside } from '../model/profiles.ts';
import type { Request } from '../model/request.ts';
import { mayOverride } from '../model/run-access.ts';
import type { ManifestObject, Target } from '../model/targets.ts';
import { isUndo } from '../model/undo.ts';
import { isCloudCluster } from './cloud-cluster.ts';
import { findDescriptor, overridesOfTarget } from './index.ts';
import { sortedSet } from './parts.ts';
import { profilesOf } from './profiles.ts';
import { homeOf, listRequests, standInOf } from './sequences.ts';

export interface Violation {
  /** The step of a sequence, if the field is a step's. */
  step?: string;
  field: string;
  message: string;
}

function namedBy(target: Target): string[] {
  // It reaches every namespace, even if the plan lists no object.
  if (isCloudCluster(target) || findDescriptor(target.type)?.reachesWholeCluster)
    return [CLUSTER_SCOPE, ...SYSTEM_NAMESPACES];
  if (target.type === 'namespace') return [target.name as string];
  const manifests = target.type === 'manifests' ? (target.objects as ManifestObject[]) : [];
  return [target, ...manifests].flatMap(({ namespace }) => namespace || []);
}

/** The namespaces that a request spells out. Its plan may reach others. */
export const namespacesNamedBy = (request: Request): string[] =>
  sortedSet([request, ...listRequests(request).map((step) => step.request)].flatMap(({ target }) => namedBy(target)));

function overridesIn(request: Request): string[] {
  const target = standInOf(request.target) ?? request.target;
  const options = [...requestOverrides(request), ...overridesOfTarget(target, request)];
  return sortedSet([
    ...options.map(({ option }) => option),
    // An integration can change what the safety rules find.
    ...(request.integrations?.length ? ['integrations'] : []),
    // The run removes the finalizer that it is told to hold, whoever had put it there.
    ...(target.finalizer && target.finalizer !== HOLD ? ['finalizer'] : []),
  ]);
}

function* violationsOfOne(policy: Policy, request: Request): Generator<Violation> {
  const forbid = (field: string, what: string): Violation => ({
    field,
    message: `token "${policy.token}" may not use ${what}`,
  });
  const used = profilesOf(request);
  const profileField = fieldOutside(policy, used);
  if (profileField) yield forbid(profileField, `"${used[profileField] ?? DEFAULT_PROFILE}"`);
  for (const name of namedBy(request.target))
    if (!grantsNamespace(policy.namespaces, name)) yield forbid('target', `namespace "${name}"`);
  for (const name of overridesIn(request)) {
    const field = name in request ? name : `target.${name}`;
    if (!mayOverride(policy, name)) yield forbid(field, `the override ${name}`);
  }
  for (const { name } of request.cleanups)
    if (policy.cleanups?.includes(name) === false) yield forbid('cleanups', `the cleanup "${name}"`);
  if (isUndo(request.target) && request.target.scheduled)
    yield forbid('target.scheduled', 'this field, which only winddown sets');
}

function* violationsOf(policy: Policy, request: Request, startsRun: boolean): Generator<Violation> {
  for (const { step, request: own } of listRequests(request))
    for (const violation of violationsOfOne(policy, own)) yield { ...violation, step };
  // The run as a whole is filed under one of the profiles, and a caller must be able to see it there.
  yield* violationsOfOne(policy, { ...request, profile: homeOf(request).profile });
  if (!startsRun || !policy.requireApproval) return;
  const message = `the runs of token "${policy.token}" must be approved by another token`;
  for (const field of ['autoApprove', 'expectPlan'] as const) if (request[field]) yield { field, message };
}

/** The first thing in a request that the policy forbids. A request that only plans may say `autoApprove`. */
export function findViolation(policy: Policy | undefined, request: Request, startsRun: boolean): Violation | undefined {
  const [first] = policy ? violationsOf(policy, request, startsRun) : [];
  return first;
}

export const describeViolation = ({ step, field, message }: Violation): string =>
  `${step ? `step ${step}: ` : ''}${field}: ${message}`;

export const policyBlocker = (message: string): Blocker => ({
  cause: 'policy',
  message,
  fix: 'Ask for less, or ask whoever runs this service to grant the token more.',
});

/** Throws BlockedError if the policy forbids the request. */
export function enforceOnRequest(policy: Policy | undefined, request: Request, startsRun = false): void {
  const violation = findViolation(policy, request, startsRun);
  if (violation) throw new BlockedError(policyBlocker(describeViolation(violation)));
}
