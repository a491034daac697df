import prettyMs from 'pretty-ms';
import { type Explanation, TOO_LONG } from '../../model/explanation.ts';
import { describe } from '../../model/ref.ts';
import { someOf, unreadName } from '../../model/text.ts';
import { type Line, table } from '../terminal.ts';
import { renderBlockers } from './blockers.ts';
import { renderReason } from './reason.ts';

const ageOf = (since: string): string => prettyMs(Math.max(Date.now() - Date.parse(since), 0), { compact: true });

export function renderExplanation(
  { run, phase, reason, objects, blockers, notes, unread }: Explanation,
  olderThan = TOO_LONG,
): Line[] {
  const rows = objects.flatMap((object) =>
    object.since ? [[describe(object), `terminating for ${ageOf(object.since)}`]] : [],
  );
  const kinds = unread.map(unreadName);
  const nothing = kinds.length > 0 ? 'Nothing that could be listed' : 'Nothing';
  const quiet = !run && objects.length === 0 && blockers.length === 0;
  return [
    ...(run ? [[`Run ${run} `, ['bold', String(phase)]] satisfies Line] : table(rows)),
    ...renderReason(reason),
    ...(quiet ? [[`${nothing} has been terminating for ${olderThan} or longer (--older-than).`]] : []),
    ...renderBlockers(blockers),
    ...notes.map((note) => [note]),
    ...(kinds.length > 0 ? [[['yellow', 'Could not list: '], someOf(kinds, 8)] satisfies Line] : []),
  ];
}
