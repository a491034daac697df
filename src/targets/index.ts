import * as z from 'zod';
import { badField, InputError } from '../model/errors.ts';
import type { SafetyOption } from '../model/plan.ts';
import type { Request } from '../model/request.ts';
import type { Target } from '../model/targets.ts';
import { cleanups } from '../planning/targets/cleanups/target.ts';
import { each } from '../planning/targets/each/target.ts';
import { sequence } from '../planning/targets/sequence/target.ts';
import { undo } from '../planning/targets/undo/target.ts';
import type { AnyDescriptor } from './descriptor.ts';
import { TARGETS } from './list.ts';
import { noHooksOverride } from './parts.ts';

/** For code that treats all targets alike. It must hand a descriptor only targets of that descriptor's type. */
export const DESCRIPTORS = TARGETS as readonly unknown[] as readonly AnyDescriptor[];

export const findDescriptor = (type: unknown): AnyDescriptor | undefined =>
  DESCRIPTORS.find((descriptor) => descriptor.type === type);

/** A sequence and `each` stand for other targets, `cleanups` for none, and `undo` for a run. They are in no list of targets. */
const UNLISTED = [sequence, each, cleanups, undo].map(
  (naming) =>
    ({
      schema: () => z.strictObject({}),
      loadPlanner: () => Promise.reject(new InputError(`a target of type "${naming.type}" cannot be planned here`)),
      usesCloud: false,
      commandLine: {},
      ...naming,
    }) as AnyDescriptor,
);

export function descriptorOf({ type }: Target): AnyDescriptor {
  const descriptor = findDescriptor(type) ?? UNLISTED.find((other) => other.type === type);
  if (!descriptor) throw new InputError(`this release of winddown has no target of type "${type}"`);
  return descriptor;
}

/** The safety options that a target sets. Every target that can delete a Namespace has `noHooks`, so none declares it. */
export const overridesOfTarget = (target: Target, request: Request): SafetyOption[] => [
  ...noHooksOverride(target),
  ...(descriptorOf(target).overrides?.(target, request) ?? []),
];

/** Throws InputError if the request asks for an undo that its own target cannot give. */
export function checkUndoFor({ target, undoFor }: Request): void {
  const { noUndoBecause } = descriptorOf(target);
  if (undoFor && noUndoBecause) throw badField('undoFor', noUndoBecause);
}

export const typesWhere = (test: (descriptor: AnyDescriptor) => unknown): string[] =>
  DESCRIPTORS.filter(test).map(({ type }) => type);
