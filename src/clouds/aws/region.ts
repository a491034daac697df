import * as z from 'zod';

/** A region becomes part of a host name, so nothing else may pass for one. */
export const Region = z.string().regex(/^[a-z]+(-[a-z]+)+-\d+$/, 'must be a region such as us-east-1');
