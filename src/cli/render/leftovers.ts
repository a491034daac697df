import prettyMs from 'pretty-ms';
import type { ClusterInRegion, DeadCluster, LeftoverReport, LeftoverResource } from '../../model/leftovers.ts';
import { count, quote, someOf } from '../../model/text.ts';
import { header, type Line, table } from '../terminal.ts';

/** A cluster that may be alive can have thousands of resources, and none of them is to be acted on. */
const MOST_UNCERTAIN_ROWS = 10;

const label = ({ name, region }: ClusterInRegion): string => `${quote(name)} in ${region}`;

function sizeOf(bytes: number | undefined): string {
  if (bytes === undefined) return '-';
  return bytes >= 2 ** 30 ? `${Math.round(bytes / 2 ** 30)} GiB` : `${Math.ceil(bytes / 2 ** 20)} MiB`;
}

function rows(resources: LeftoverResource[], now: string): Line[] {
  const ageOf = (createdAt: string) =>
    prettyMs(Math.max(Date.parse(now) - Date.parse(createdAt), 1000), { compact: true });
  const cells = resources.map(({ type, id, name = '-', createdAt, sizeBytes, evidence }) => [
    ...[type, id, name],
    ...[createdAt ? ageOf(createdAt) : 'unknown', sizeOf(sizeBytes), evidence],
  ]);
  return table([header('TYPE', 'ID', 'NAME', 'AGE', 'SIZE', 'EVIDENCE'), ...cells], '  ');
}

function renderDead(cluster: DeadCluster, now: string): Line[] {
  const { resources, command, commandWithData } = cluster;
  const data = resources.filter(({ deletedBy }) => deletedBy === 'commandWithData').map(({ id }) => id);
  const plain = resources.filter(({ deletedBy }) => deletedBy === 'command');
  const lines: Line[] = [[['bold', `Dead: ${label(cluster)}`]], ...rows(resources, now)];
  if (command) lines.push([`  To delete ${plain.length} of these ${resources.length}:`], [`    ${command}`]);
  if (commandWithData) {
    const lead = `  To ${command ? 'also ' : ''}delete the data in ${someOf(data)}, which someone may have meant to keep:`;
    lines.push([lead], [`    ${commandWithData}`]);
  }
  for (const { id, staysBecause } of resources) if (staysBecause) lines.push([`  Would stay: ${id}: ${staysBecause}`]);
  return lines;
}

function summary({ complete, dead, uncertain, unattributed }: LeftoverReport): Line {
  const total = dead.reduce((sum, { resources }) => sum + resources.length, 0);
  const doubts = [
    uncertain.length > 0 ? ` ${count(uncertain.length, 'cluster')} may be alive or dead.` : '',
    unattributed.length > 0 ? ` ${count(unattributed.length, 'resource')} could not be traced to a cluster.` : '',
  ].join('');
  const found = `${count(dead.length, 'dead cluster')} left ${count(total, 'resource')}.`;
  if (complete) return [(dead.length > 0 ? found : 'No leftovers of a dead cluster were found.') + doubts];
  return [[['bold', 'red'], 'This report is incomplete.'], dead.length > 0 ? ` At least ${found}` : '', doubts];
}

export function renderLeftovers(report: LeftoverReport): Line[] {
  const { account, regions, checkedAt, failures, dead, uncertain, unattributed, live, recent } = report;
  const named = (title: string, clusters: ClusterInRegion[]): Line[] =>
    clusters.length > 0 ? [[['bold', title], someOf(clusters.map(label), 10)]] : [];
  const untraced = unattributed.map((each) => ({ ...each, evidence: `in ${each.region}, ${each.evidence}` }));
  const sections: Line[][] = [
    [[`Leftovers in account ${account}, in ${regions.length === 1 ? regions[0] : count(regions.length, 'region')}`]],
    ...dead.map((cluster) => renderDead(cluster, checkedAt)),
    ...uncertain.map(({ reasons, resources, ...cluster }): Line[] => {
      const more = resources.length - MOST_UNCERTAIN_ROWS;
      return [
        [['bold', `Cannot tell: ${label(cluster)}`]],
        ...reasons.map((reason) => [`  Because ${reason}`]),
        ...rows(resources.slice(0, MOST_UNCERTAIN_ROWS), checkedAt),
        ...(more > 0 ? [[`  and ${more} more, which -o json lists`]] : []),
      ];
    }),
    untraced.length > 0 ? [[['bold', 'Of an unknown cluster, which may be alive']], ...rows(untraced, checkedAt)] : [],
    [...named('Alive: ', live), ...named('Left out by --older-than: ', recent)],
    failures.map(({ region, message }): Line => [['red', `Not checked in ${region}: `], message]),
    [summary(report)],
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines, at) => (at > 0 ? [[], ...lines] : lines));
}
