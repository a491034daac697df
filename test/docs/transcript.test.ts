import { expect, it } from 'vitest';
import { readTranscript, showsTheSame, withRealIdentifiers } from '../e2e/guides/support/transcript.ts';

const [SHOWN, REAL, OTHER] = ['3f9a1c2b7e04-5d21aa', '111111111111-222222', '333333333333-444444'];

it.for([
  ['deleted  1 Pod (2.1s)', 'deleted     1 Pod (708ms)', true],
  ['first\n…\nlast: …', 'first\nsecond\nthird\nlast: anything', true],
  ['deleted  1 Pod', 'deleted  2 Pod', false],
  ['deleted  1 Pod', 'deleted  1 Pod\nfailed  1 Job', false],
  ['first…', 'first\nsecond', false],
  ['a.b', 'a-b', false],
  ['', 'a warning', false],
  [`Run ${SHOWN}\nRun ${SHOWN}`, `Run ${REAL}\nRun ${OTHER}`, false],
])('compares %j in a guide with %j on the terminal', ([shown, actual, isSame]) => {
  expect(showsTheSame(shown, actual, new Map())).toBe(isSame);
});

it("puts the real run's name into later commands", () => {
  const known = new Map();
  showsTheSame(`Run ${SHOWN}`, `Run ${REAL}`, known);
  expect(withRealIdentifiers(`winddown undo ${SHOWN}`, known)).toBe(`winddown undo ${REAL}`);
  expect(showsTheSame(`Run ${SHOWN}`, `Run ${OTHER}`, known)).toBe(false);
});

it('reports the commands of a guide that are outside its console blocks', () => {
  const markdown = '`winddown why` or `winddown list`\n\n```console\n$ winddown why -A\nNothing\n```\n\n```sh\nls\n```';
  expect(readTranscript(markdown)).toMatchObject({
    commands: [{ text: 'winddown why -A', shown: 'Nothing' }],
    strays: ['ls', 'winddown list'],
  });
});
