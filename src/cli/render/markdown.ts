import type { Plan, PlannedObject } from '../../model/plan.ts';
import {
  dataLossOf,
  inStep,
  keptTitleOf,
  overrideTitle,
  plannedSteps,
  reasonOf,
  totalsOf,
  wavesOf,
} from '../../model/plan-wording.ts';
import { kindKey, shortName } from '../../model/ref.ts';
import { isDescribedInPlan } from '../../model/step-types.ts';
import { unreadName } from '../../model/text.ts';
import { type Line, printable } from '../terminal.ts';

/** A code span. It is the only form in which text can be neither markup, nor a link, nor a mention of someone. */
function code(text: string): string {
  const shown = printable(text);
  const longestRun = (shown.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 0);
  const fence = '`'.repeat(longestRun + 1);
  const padding = longestRun > 0 ? ' ' : '';
  return shown && fence + padding + shown + padding + fence;
}

/** A pipe ends a cell even inside a code span, and a backslash before it could undo its escape. */
const cell = (text: string): string => code(text.replace(/\\(?=\|)/g, '\\u005c')).replaceAll('|', '\\|');

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? ['', `### ${title}`, '', ...lines] : [];

function table(title: string, columns: string[], rows: string[][]): string[] {
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => row.map(cell))];
  return section(title, rows.length > 0 ? lines.map((cells) => `| ${cells.join(' | ')} |`) : []);
}

const list = (title: string, items: string[]): string[] =>
  section(
    title,
    items.map((item) => `- ${code(item)}`),
  );

const objectCells = (object: PlannedObject): string[] => [
  kindKey(object),
  shortName(object) + inStep(object),
  reasonOf(object),
];

/** The whole plan as GitHub Flavored Markdown, for a pull request's comment or a job's summary. */
export function renderMarkdown(plan: Plan): Line[] {
  const { target, reason, cluster, digest, objects, absent, cloud, unread, notes, steps } = plan;
  const going = wavesOf(plan).flatMap(([wave, some]) =>
    some.map((each) => [`${wave}`, each.action, ...objectCells(each)]),
  );
  const options = plan.overrides.map((override) => [overrideTitle(override), override.effect]);
  const marked = plan.overrides.flatMap(({ flag, markers }) =>
    markers.map((each) => [kindKey(each), shortName(each) + inStep(each), each.marker, flag]),
  );
  const kept = objects.filter(({ action }) => action === 'keep').map(objectCells);
  const resources = cloud.map(({ provider, type, id, evidence }) => [`${provider} ${type}`, id, evidence]);
  return [
    `## Plan for ${code(target)}`,
    '',
    `${totalsOf(plan)}.`,
    '',
    ...(reason ? [`- Reason: ${code(reason)}`] : []),
    `- Cluster: ${code(cluster.name)} (${code(cluster.server)})`,
    `- Digest: ${code(digest)}`,
    ...table('Safety overrides', ['Option', 'Effect'], options),
    ...table('Deleted although marked to be kept', ['Kind', 'Name', 'Marker', 'Overridden by'], marked),
    ...table('Data loss', ['Kind', 'Name'], dataLossOf(plan)),
    ...table('Steps', ['Step', 'Target', 'Cluster', 'Effect'], plannedSteps(plan)),
    ...table('To delete', ['Wave', 'Action', 'Kind', 'Name', 'Why'], going),
    ...table('Cloud', ['Type', 'ID', 'Evidence'], resources),
    ...list(
      'Also',
      steps.filter(({ type }) => isDescribedInPlan(type)).map(({ summary }) => summary),
    ),
    ...table(keptTitleOf(plan), ['Kind', 'Name', 'Why'], kept),
    ...table(
      'Already absent',
      ['Kind', 'Name'],
      absent.map((each) => [kindKey(each), shortName(each)]),
    ),
    ...table(
      'Could not be listed',
      ['Kind', 'Namespace', 'Why'],
      unread.map((each) => [unreadName(each), each.namespace, each.reason]),
    ),
    ...list('Notes', notes),
  ].map((line) => [line]);
}
