import { duration, offset, remarkOf, titleOf } from '../../history/wording.ts';
import type { Timeline, TimelineEntry } from '../../model/timeline.ts';
import { header, type Line, type Span, table } from '../terminal.ts';
import { renderStatus } from './status.ts';

const COLOURS = {
  step: 'cyan',
  wait: 'blue',
  retry: 'yellow',
  blocker: 'red',
  decision: 'magenta',
  note: 'dim',
} as const;

/** The other blockers of an entry, and what lies beneath each. Their fixes are out of date by now. */
function causesOf(blockers: TimelineEntry['blockers'] = [], depth = 0): string[] {
  return blockers.flatMap(({ message, because }, at) => [
    ...(depth === 0 && at === 0 ? [] : [depth === 0 ? message : `${'   '.repeat(depth - 1)}└─ ${message}`]),
    ...causesOf(because, depth + 1),
  ]);
}

export function renderTimeline({ entries, receipt, until }: Timeline): Line[] {
  const rows = entries.flatMap((entry): Span[][] => {
    const { kind, at, durationMs, blockers } = entry;
    const remark = remarkOf(entry);
    const took = durationMs === undefined ? '' : duration(durationMs);
    return [
      [
        ['dim', offset(at, receipt.startedAt)],
        took,
        [COLOURS[kind], kind],
        titleOf(entry) + (remark && ` (${remark})`),
      ],
      ...causesOf(blockers).map((cause) => ['', '', '', cause]),
    ];
  });
  const titles = header('AT', 'TOOK', 'WHAT', `since ${receipt.startedAt}`);
  return [...table([titles, ...rows]), [], ...renderStatus({ ...receipt, finishedAt: receipt.finishedAt ?? until })];
}
