import * as fc from 'fast-check';
import { expect } from 'vitest';
import { InputError } from '../../src/model/errors.ts';

export const SEEDED = { seed: 4, numRuns: 1000 };

/** Every input is read, or refused with an InputError whose message matches. The inputs must lead to both. */
export async function readsOrRefuses<Input>(
  inputs: fc.Arbitrary<Input>,
  read: (input: Input) => unknown,
  message: string | RegExp,
) {
  const seen = new Set();
  const property = fc.property(inputs, (input) => {
    try {
      read(input);
      seen.add('read');
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      expect(error.message).toMatch(message);
      seen.add('refused');
    }
  });
  await fc.assert(property, SEEDED);
  expect(seen.size).toBe(2);
}

const yamlSyntax = fc.constantFrom(...':-[]{}&*!|>"\'#%\n\t 0', '\n---\n', '<<: ', '~');

/** `text` with a few characters overwritten. */
export const damaged = (text: string, unit: fc.Arbitrary<string> = yamlSyntax) =>
  fc
    .array(fc.tuple(fc.nat(text.length - 1), unit), { maxLength: 3 })
    .map((edits) => edits.reduce((all, [at, put]) => all.slice(0, at) + put + all.slice(at + 1), text));

const pathsIn = (value: unknown): string[][] =>
  typeof value === 'object' && value
    ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])])
    : [];

/** Values that are awkward to test for, to convert or to print. */
const awkward = fc.constantFrom(undefined, null, '', 0, 7, true, [], {}, [null], ['x'], { toString: 1 }, '..', 'a/b');

/** A copy of `document` with one field, at any depth, left out or replaced by a value of any type. */
export const mistyped = (document: object) =>
  fc
    .tuple(fc.constantFrom(...pathsIn(document)), fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 })))
    .map(([path, value]) => {
      const copy = structuredClone(document);
      path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1) as string] = value;
      return JSON.parse(JSON.stringify(copy));
    });
