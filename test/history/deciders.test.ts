import { expect, it } from 'vitest';
import { readReceipt } from '../../src/history/receipt.ts';
import { recorded } from './recorded.ts';

/** The receipt of a history as it was just before the first event that `isCut` accepts in this execution. */
function receiptBefore(name, isCut, execution = -1) {
  const history = recorded(name);
  const last = history.executions.at(execution);
  history.executions.length = history.executions.indexOf(last) + 1;
  const at = last.events.findIndex(isCut);
  expect(at).toBeGreaterThan(0);
  last.events = last.events.slice(0, at);
  return readReceipt(history).receipt;
}

const isEnd = (_, at, events) => at === events.length - 1;
const decisionIn = (event) =>
  event.workflowExecutionUpdateAcceptedEventAttributes?.acceptedRequest.input.args.payloads[0].json;
const decisionsOf = (name) =>
  recorded(name).executions.flatMap(({ events }) => events.flatMap((event) => decisionIn(event) ?? []));

it.for(['eks-cluster', 'notice-and-notifications'])('names the approvers of %s without its result', (name) => {
  const { approvedBy } = readReceipt(recorded(name)).receipt;
  expect(approvedBy).toHaveLength(1);
  expect(receiptBefore(name, isEnd).approvedBy).toEqual(approvedBy);
});

it('names the requester of a run with --yes, but only once there is a plan', () => {
  const { approvedBy, requestedBy } = receiptBefore('eks-cluster', isEnd, 0);
  expect(approvedBy).toEqual([requestedBy]);
  const isPlan = (event) => event.activityTaskCompletedEventAttributes;
  expect(receiptBefore('eks-cluster', isPlan, 0).approvedBy).toBeUndefined();
});

it.for([
  ['revived-and-approved', 'approve', 'approvedBy'],
  ['joined', 'join', 'approvedBy'],
  ['cancelled', 'cancel', 'cancelledBy'],
])('in %s, names who took the decision to %s', ([name, action, field]) => {
  const { by } = decisionsOf(name).find((decision) => decision.action === action);
  expect([receiptBefore(name, isEnd)[field]].flat()).toContain(by);
});
