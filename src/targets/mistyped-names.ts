// No object would have such a name, so a run would succeed and leave the intended ones behind.
// This is no part of the request's schema, because runs that are already open must still be read.

import { InputError } from '../model/errors.ts';
import type { Request } from '../model/request.ts';
import { listRequests } from './sequences.ts';

/** `each` names the way to use a pattern in the caller's interface. */
export function refuseMistypedName(word: string, each: string): void {
  if (word.includes('*')) throw new InputError(`"${word}" is a pattern, which needs ${each}`);
  if (word !== word.trim()) throw new InputError(`${JSON.stringify(word)} starts or ends with a space or a line end`);
}

export function refuseMistypedNames(whole: Request): void {
  for (const { target, pin } of [whole, ...listRequests(whole).map(({ request }) => request)]) {
    // A UID shows that the name came from a real object. A context may have any name, and its planner checks it.
    if (pin || target.type === 'each' || target.type === 'cluster-contents') continue;
    const { name = '', refs = [] } = target as { name?: string; refs?: string[] };
    for (const word of [name, ...refs]) refuseMistypedName(word, 'a target of the type "each"');
  }
}
