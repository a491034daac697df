import { type Command, Option } from 'commander';
import { MARKER_FAMILIES } from '../model/markers.ts';
import { oneOf } from '../model/text.ts';
import type { Flag } from '../targets/descriptor.ts';
import { DESCRIPTORS, typesWhere } from '../targets/index.ts';
import { type EachFlags, withEachFlags } from './each.ts';
import { commaList, integrationOption, once, wholeNumber } from './options.ts';
import { distinctFlags, pathList, toOption } from './target-flags.ts';

/** Flags that go into a request under their own names. */
export const REQUEST_FIELDS = [
  'reason',
  'key',
  'profile',
  'cloudProfile',
  'keep',
  'ignoreKeep',
  'cascade',
  'deleteVolumes',
  'deleteInstances',
  'deleteCrds',
  'keepInstances',
  'allowUnread',
  'allowCollateral',
  'allowManaged',
  'allowDenied',
  'mustExist',
  'failIfKept',
  'max',
  'undoFor',
  'expectPlan',
  'hold',
  'gracePeriod',
  'giveUpAfter',
] as const;

export type RequestFlags = {
  filename?: string[];
  kustomize?: string;
  recursive?: boolean;
  selector?: string;
  allNamespaces?: boolean;
  namespace?: string;
  request?: string;
  integration?: string[];
  yes?: boolean;
  /** Set by a target's own subcommand: all of its flags, and the fields that its words gave. */
  subcommand?: { flags: Flag[]; fields: object };
} & EachFlags &
  Record<string, unknown>;

const TARGET_GROUP = 'Target:';

/** Whether a flag of `plan` or `destroy` also applies below a target's subcommand, which has target flags of its own. */
export const suitsSubcommands = ({ long, helpGroupHeading }: Option): boolean =>
  helpGroupHeading === TARGET_GROUP ? long === '--namespace' : long !== '--cascade';

/** The flags that only some targets take. */
export const TARGET_FLAGS = distinctFlags(DESCRIPTORS.flatMap(({ commandLine }) => commandLine.flags ?? []));

export const typesTaking = (flag: Flag): string[] =>
  typesWhere(({ commandLine }) => commandLine.flags?.some(({ name }) => name === flag.name));

/** The targets that are given as `TYPE NAME`, with no subcommand of their own. */
export const NAMED_TARGETS = typesWhere(({ commandLine }) => commandLine.operand && !commandLine.subcommand);

const TARGET_FORMS = [
  'KIND/NAME...',
  'KIND NAME...',
  'namespace NAME',
  ...DESCRIPTORS.flatMap(({ type, commandLine: { operand } }) => (operand ? `${type} ${operand}` : [])),
];

export function withRequestFlags(command: Command): Command {
  command
    .argument('[target...]', oneOf(TARGET_FORMS))
    .optionsGroup(TARGET_GROUP)
    .option('-f, --filename <path>', 'the objects in these manifests: a file, a folder, or - for stdin', pathList)
    .option('-k, --kustomize <folder>', 'the manifests that your kustomize or kubectl renders from a folder', once)
    .option('-R, --recursive', 'with -f: also read subfolders')
    .option('-l, --selector <labels>', 'everything with these labels, or only of the KINDs given', once)
    .option('-A, --all-namespaces', 'with -l: search the whole cluster')
    .option('-n, --namespace <name>', 'as in kubectl')
    .option('--request <file>', 'read the whole request from a YAML or JSON file');
  withEachFlags(command);
  for (const flag of TARGET_FLAGS)
    command.addOption(toOption({ ...flag, help: `${typesTaking(flag).join(', ')}: ${flag.help}` }));
  return command
    .optionsGroup('Safety:')
    .option('--keep <kind[/name]>', 'keep these objects, and everything that they need', commaList)
    .option('--ignore-keep <tools>', `ignore the keep markers of ${MARKER_FAMILIES.join(', ')}`, commaList)
    .option(
      '--undo-for <duration>',
      'save the objects and retain their volumes, so that the run can be undone for this long',
    )
    .option('--must-exist', 'refuse if the target, or an object that it names, does not exist')
    .option('--fail-if-kept', 'refuse if the plan keeps any object')
    .option('--max <n>', 'refuse to delete more than this many objects', wholeNumber)
    .option('--delete-volumes', 'also delete the PersistentVolumeClaims of StatefulSets')
    .option('--delete-instances', 'when removing an operator: first delete its custom resources, in every namespace')
    .option('--delete-crds', 'when removing an operator: delete its custom resources and its CRDs')
    .option('--keep-instances', 'when removing an operator: keep its CRDs and custom resources, as for a reinstall')
    .option(
      '--allow-collateral',
      'delete a Namespace, CRD or claim even if it contains, or is used by, objects outside the target',
    )
    .option('--allow-managed', 'delete objects even if a GitOps controller would recreate them')
    .option('--allow-denied', 'start even if an admission policy or webhook denies the dry run of a deletion')
    .option('--allow-unread', 'continue even if some kinds cannot be listed')
    .addOption(
      new Option('--cascade <mode>', 'what happens to dependents, as in kubectl (default: background)').choices([
        'background',
        'foreground',
        'orphan',
      ]),
    )
    .optionsGroup('Options:')
    .option('--reason <text>', 'why you are deleting this, to be shown with the run')
    .option(
      '--key <key>',
      'an idempotency key: repeating the command with it returns the same run, even after it has ended',
    )
    .addOption(integrationOption())
    .option('--ignore-not-found', 'with -f or KIND.GROUP/NAME: a kind that is no longer installed counts as absent')
    .option('--profile <name>', "on a shared Temporal: the name of a cluster in the workers' configuration")
    .option(
      '--cloud-profile <name>',
      "on a shared Temporal: the name of cloud credentials in the workers' configuration",
    )
    .option('--grace-period <duration>', 'how long each wait may take before the run is blocked (default: 10m)')
    .option('--give-up-after <duration>', 'how long the run may stay blocked before it fails, or never (default: 24h)');
}
