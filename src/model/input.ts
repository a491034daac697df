import type { z } from 'zod';
import { toDotPath } from 'zod/v4/core';
import { InputError, messageOf } from './errors.ts';

export const fieldLabel = (path: PropertyKey[]): string => (path.length > 0 ? `${toDotPath(path)}: ` : '');

/** The first few, each after the label of its field. */
export const problemsIn = ({ issues }: z.ZodError, labelOf = fieldLabel): string =>
  issues
    .slice(0, 5)
    .map(({ path, message }) => labelOf(path) + message)
    .join('; ');

/** Parses with `schema`, or throws an InputError that names each wrong field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw new InputError(problemsIn(result.error), { cause: result.error });
}

/** Like `parseInput`, with an error that begins by saying where the input came from, which may be a request's `field`. */
export function parseFrom<Schema extends z.ZodType>(
  source: string,
  schema: Schema,
  input: unknown,
  field?: string,
): z.infer<Schema> {
  try {
    return parseInput(schema, input);
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`, { field });
  }
}
