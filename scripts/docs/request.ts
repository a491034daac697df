// The page of a request's fields, from the schema that validates requests.

import type { Command } from 'commander';
import { slug } from 'github-slugger';
import * as z from 'zod';
import { Duration } from '../../src/model/duration.ts';
import { flagName } from '../../src/model/text.ts';
import { allFlagsOf, camelCase } from '../../src/targets/flags.ts';
import { DESCRIPTORS } from '../../src/targets/index.ts';
import { Request } from '../../src/targets/request.ts';
import { commandNamed } from './commands.ts';
import { code, codeList, prose, table } from './markdown.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** The flag that sets a field. Its help describes a field that has no description of its own. */
type FlagOf = (field: string) => { name: string; help: string } | undefined;

const INTRODUCTION = `A request is a target and its options. \`--request FILE\`, the [library](../library.md) and the [HTTP API](../api.md) all
take the same one, and reject a field that is not listed here.

\`\`\`yaml
target:
  type: selector
  namespace: shop
  selector: app=web
keep: [pvc]
gracePeriod: 5m
\`\`\`

To have an editor check a request, save the output of \`winddown schema\` and name it in the file's first line. The npm package
exports the same schema as \`winddown/request.schema.json\`, and \`winddown serve\` includes it in \`/openapi.json\`.

\`\`\`yaml
# yaml-language-server: $schema=request.schema.json
\`\`\``;

const HEADER = ['Field', 'Type', 'Flag', 'Meaning'];

const RENAMED_FLAGS: Record<string, string> = { autoApprove: '--yes', integrations: '--integration' };

const DURATION_PATTERN = z.toJSONSchema(Duration).pattern;

/** Their own fields are described elsewhere. */
const DESCRIBED_ELSEWHERE: Record<string, string> = {
  integrations: 'list of [integrations](../integrations.md)',
  pruneTo: 'list, like `objects` in [manifests](#manifests)',
  steps: 'list of [steps](../sequences.md#a-sequence)',
};

const fieldsOf = ({ properties = {} }: Schema) => Object.entries(properties as Record<string, Schema>);

const fieldOf = ({ properties = {} }: Schema, name: string) => properties[name] as Schema;

function typeOf(schema: Schema): string {
  const { type, items, anyOf, pattern } = schema;
  if (anyOf) return [...new Set(anyOf.map(typeOf))].join(' or ');
  if (schema.const !== undefined) return code(String(schema.const));
  if (schema.enum) return codeList(schema.enum.map(String));
  if (type === 'array') return `list of ${typeOf(items as Schema).replace(/^[a-z]+$/, '$&s')}`;
  if (type === 'object' && !schema.properties) return 'map';
  return pattern === DURATION_PATTERN ? 'duration' : (type ?? 'any JSON');
}

function defaultOf({ default: value }: Schema): string | undefined {
  const isEmpty = value === undefined || value === false || typeof value === 'object';
  return isEmpty ? undefined : `The default is ${code(String(value))}`;
}

function rowsOf(parent: Schema, flagOf: FlagOf, prefix = ''): string[][] {
  return fieldsOf(parent).flatMap(([name, field]) => {
    const flag = prefix ? undefined : flagOf(name);
    const meaning = field.description ?? flag?.help;
    const isRequired = parent.required?.includes(name);
    const row = [
      `${code(prefix + name)}${isRequired ? ' (required)' : ''}`,
      DESCRIBED_ELSEWHERE[name] ?? typeOf(field),
      flag ? code(flag.name) : '',
      prose(meaning, meaning?.includes('(default:') ? undefined : defaultOf(field)),
    ];
    if (name in DESCRIBED_ELSEWHERE) return [row];
    const below = field.items
      ? rowsOf(field.items as Schema, flagOf, `${prefix}${name}[].`)
      : rowsOf(field, flagOf, `${prefix}${name}.`);
    return [row, ...below];
  });
}

function withoutField(schema: Schema, unwanted: string): Schema {
  return { ...schema, properties: Object.fromEntries(fieldsOf(schema).filter(([name]) => name !== unwanted)) };
}

const flagsOfCommand =
  ({ options }: Command): FlagOf =>
  (field) => {
    const name = RENAMED_FLAGS[field] ?? flagName(field);
    const found = options.find(({ long }) => long === name);
    return found && { name, help: found.description };
  };

function flagsOfTarget(type: string, general: FlagOf): FlagOf {
  const descriptor = DESCRIPTORS.find((each) => each.type === type);
  const flags = descriptor ? allFlagsOf(descriptor) : [];
  return (field) => {
    const own = flags.find((flag) => (flag.field ?? camelCase(flag.name)) === field);
    return own ? { name: `--${own.name}`, help: own.help } : general(field);
  };
}

export function requestPage(program: Command): string[] {
  const request = z.toJSONSchema(Request, { io: 'input' }) as Schema;
  const targets = fieldOf(request, 'target').oneOf ?? [];
  const nameOf = (target: Schema): string => String(fieldOf(target, 'type').const);
  const flagsOf = (command: string): FlagOf => flagsOfCommand(commandNamed(program, command));

  return [
    '# Request fields',
    INTRODUCTION,
    '## Options',
    table(HEADER, rowsOf(withoutField(request, 'target'), flagsOf('destroy'))),
    '## Targets',
    `\`target.type\` is one of ${targets.map((each) => `[${code(nameOf(each))}](#${slug(nameOf(each))})`).join(', ')}.`,
    ...targets.flatMap((target) => {
      const type = nameOf(target);
      const flagOf = flagsOfTarget(type, flagsOf(type === 'undo' ? 'undo' : 'destroy'));
      return [`### ${type}`, table(HEADER, rowsOf(withoutField(target, 'type'), flagOf))];
    }),
  ];
}
