import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ClientOptions, Winddown } from '../client.ts';
import { expectJson } from './exit.ts';
import { tell } from './terminal.ts';

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  as?: string;
  asGroup?: string[];
  asUid?: string;
}

export interface OutputFlags {
  output: string;
}

/** A second value would silently replace the first, and so widen the scope. */
export function once(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError('Give it once, with commas between its parts.');
  return value;
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const commaList = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').map((each) => each.trim()),
];

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

export function positiveNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(value);
}

export function portNumber(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(value);
}

/** An empty host would bind every interface, and is more likely an unset variable. */
export function hostName(value: string): string {
  if (!value.trim()) throw new InvalidArgumentError('It must be an address, such as 127.0.0.1 or 0.0.0.0.');
  return value;
}

export function withClusterFlags(command: Command): Command {
  return command.option('--kubeconfig <file>', 'as in kubectl').option('--context <name>', 'as in kubectl');
}

/** For the commands that reach the cluster as the person who runs them. */
export function withCallerFlags(command: Command): Command {
  return withClusterFlags(command)
    .option('--as <user>', 'as in kubectl')
    .option('--as-group <group>', 'as in kubectl; may be repeated', repeated)
    .option('--as-uid <uid>', 'as in kubectl');
}

export interface MetricsFlags {
  metricsPort?: number;
  metricsHost: string;
}

export function withMetricsFlags(command: Command): Command {
  return command
    .option('--metrics-port <port>', 'serve /metrics, /healthz and /livez here', portNumber)
    .option('--metrics-host <address>', 'the address on which the metrics port listens', hostName, '127.0.0.1');
}

export const metricsAddress = ({
  metricsPort: port,
  metricsHost: host,
}: MetricsFlags): { port: number; host: string } | undefined => (port === undefined ? undefined : { port, host });

export function withOutputFlag(command: Command, ...moreFormats: string[]): Command {
  return command
    .addOption(
      new Option('-o, --output <format>', 'output format').choices(['text', 'json', ...moreFormats]).default('text'),
    )
    .hook('preAction', (hooked) => expectJson(hooked.opts().output));
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

/** Loaded on demand, so that `--help` stays quick. */
export async function openClient(
  { kubeconfig, context, as, asGroup: asGroups, asUid }: ClusterFlags = {},
  more: ClientOptions = {},
): Promise<Winddown> {
  const { Winddown } = await import('../client.ts');
  return new Winddown({ kubeconfig, context, as, asGroups, asUid, onNotice: (line) => tell([line]), ...more });
}

export const integrationOption = (): Option =>
  new Option(
    '--integration <file>',
    'a YAML file that describes what an operator deletes and protects; may be repeated',
  ).argParser(repeated);
