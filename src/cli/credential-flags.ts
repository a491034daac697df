import { statSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';

/** The engine reads the file at every step, in another process, so a pipe or a descriptor will not do. */
function lastingFile(path: string): string {
  if (!path) return path;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new InvalidArgumentError('There is no such file.');
  if (stats.isFile() && !/^\/(dev\/(fd\/|stdin)|proc\/self\/)/.test(path)) return path;
  throw new InvalidArgumentError('Give a regular file: it is read for as long as the run lasts.');
}

export const CREDENTIAL_FILES = {
  'aws-creds': 'an AWS shared credentials or config file',
  'sts-creds': 'the output of aws sts get-session-token; needs --role-arn',
  'vpc-owner-aws-creds': 'AWS credentials of the account that owns a shared VPC',
  'azure-creds': "an Azure service principal's credentials, as JSON or YAML",
};
export const credentialOption = (name: string): Option =>
  new Option(`--${name} <file>`, CREDENTIAL_FILES[name as 'aws-creds']).argParser(lastingFile);

/** The credential files among a command's flags, as the client takes them. */
export function credentialFilesOf(flags: object): Record<string, string> {
  const paths = Object.keys(CREDENTIAL_FILES).map((name) => [
    name,
    (flags as Record<string, unknown>)[credentialOption(name).attributeName()],
  ]);
  return Object.fromEntries(paths.filter(([, path]) => path));
}

export function withCredentialFlags(command: Command): Command {
  for (const name of Object.keys(CREDENTIAL_FILES)) command.addOption(credentialOption(name));
  return command;
}
