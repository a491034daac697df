import type { Blocker } from '../../model/blocker.ts';
import type { Line } from '../terminal.ts';

/** Each blocker as a tree. The deepest fix is the gentlest, so it comes first, and those above it are fallbacks. */
export function renderBlockers(blockers: Blocker[], indent = '  ', nested = false): Line[] {
  return blockers.flatMap(({ message, fix, risk, because = [] }, at): Line[] => {
    const last = at === blockers.length - 1;
    const inner = indent + (nested ? (last ? '   ' : '│  ') : '  ');
    const shownBelow = because.some((deeper) => deeper.fix === fix);
    const label = because.length > 0 ? 'last resort: ' : 'fix: ';
    return [
      [indent, nested ? (last ? '└─ ' : '├─ ') : ['red', '✗ '], message],
      ...renderBlockers(because, inner, true),
      ...(fix && !shownBelow ? [[inner, ['green', label], fix] satisfies Line] : []),
      ...(risk && !shownBelow ? [[inner, ['yellow', 'risk: '], risk] satisfies Line] : []),
    ];
  });
}
