import type { Blocker } from '../../model/blocker.ts';
import type { Line } from '../terminal.ts';

/** Each blocker as a tree, down to its deepest cause. */
export function renderBlockers(blockers: Blocker[], indent = '  ', nested = false): Line[] {
  return blockers.flatMap(({ message, fix, risk, because = [] }, at): Line[] => {
    const last = at === blockers.length - 1;
    const inner = indent + (nested ? (last ? '   ' : '│  ') : '  ');
    const beside = inner + (because.length > 0 ? '│ ' : '');
    return [
      [indent, nested ? (last ? '└─ ' : '├─ ') : ['red', '✗ '], message],
      ...(fix ? [[beside, ['green', 'fix: '], fix] satisfies Line] : []),
      ...(risk ? [[beside, ['yellow', 'risk: '], risk] satisfies Line] : []),
      ...renderBlockers(because, inner, true),
    ];
  });
}
