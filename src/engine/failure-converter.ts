import { DefaultFailureConverter } from '@temporalio/common';

/** Moves error messages, which name objects, into payloads, so that the codec seals them too. */
export const failureConverter = new DefaultFailureConverter({ encodeCommonAttributes: true });
