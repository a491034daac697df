import type { z } from 'zod';
import { toDotPath } from 'zod/v4/core';
import { InputError, messageOf } from './errors.ts';

/** Parses with `schema`, or throws an InputError that names each wrong field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 5)
    .map((issue) => (issue.path.length > 0 ? `${toDotPath(issue.path)}: ${issue.message}` : issue.message));
  throw new InputError(problems.join('; '), { cause: result.error });
}

/** Like `parseInput`, with an error that begins by saying where the input came from. */
export function parseFrom<Schema extends z.ZodType>(source: string, schema: Schema, input: unknown): z.infer<Schema> {
  try {
    return parseInput(schema, input);
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`);
  }
}
