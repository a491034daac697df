import { describe } from 'vitest';
import { useMoto } from '../../../support/aws/harness.ts';
import { apiTests } from './api.ts';
import { guardTests } from './guards.ts';
import { DELETE_ACTIONS, READ_ACTIONS } from './helpers.ts';
import { ownershipTests } from './ownership.ts';
import { teardownTests } from './teardown.ts';

// moto takes seconds to start, so the suites share one. Each test uses cluster names of its own.
useMoto([...READ_ACTIONS, ...DELETE_ACTIONS]);
describe("the rules of AWS's APIs", apiTests);
describe('guards', guardTests);
describe('ownership', ownershipTests);
describe('teardown', teardownTests);
