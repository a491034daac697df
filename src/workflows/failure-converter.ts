import { ApplicationFailure, DefaultFailureConverter, type FailureConverter } from '@temporalio/common';

const plain = new DefaultFailureConverter();
const sealable = new DefaultFailureConverter({ encodeCommonAttributes: true });

/** A decision's failure may name objects, so it goes into a payload, for the codec. A bug's message stays readable. */
export const failureConverter: FailureConverter = {
  errorToFailure: (error, ...rest) =>
    (error instanceof ApplicationFailure ? sealable : plain).errorToFailure(error, ...rest),
  failureToError: (...args) => plain.failureToError(...args),
};
