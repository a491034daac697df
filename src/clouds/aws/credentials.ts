import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import * as z from 'zod';
import { decodeText } from '../../model/encoding.ts';
import { InputError, messageOf } from '../../model/errors.ts';
import type { CloudAccess } from '../cleanup.ts';
import type { Clients, KeySource, Keys } from './clients.ts';
import { credentialsBlocked } from './errors.ts';

const THREAD = new URL(`./credential-thread${extname(import.meta.url)}`, import.meta.url);
/** A `credential_process` may prompt for input that never comes. */
const THREAD_TIMEOUT_S = 60;

/** The SDK gives one reason for a missing profile, a missing key, a key in capitals and a file in UTF-16. */
const PROFILE_FORM =
  'The file must be in UTF-8, and have aws_access_key_id and aws_secret_access_key in lower case, or another source of keys';

/** No key has spaces or quotes in it, but `echo` adds a line end, and the Go SDK allows quotes in a profile. */
const bare = (value: string): string => value.trim().replace(/^(["'])(.*)\1$/, '$2');

const bareKeys = (keys: Keys): Keys => ({
  ...keys,
  accessKeyId: bare(keys.accessKeyId),
  secretAccessKey: bare(keys.secretAccessKey),
  sessionToken: keys.sessionToken && bare(keys.sessionToken),
});

const nonEmpty = z.string().min(1);
const StsKeys = z.object({ AccessKeyId: nonEmpty, SecretAccessKey: nonEmpty, SessionToken: nonEmpty });

function keysOf(keys: z.infer<typeof StsKeys>): Keys {
  return bareKeys({
    accessKeyId: keys.AccessKeyId,
    secretAccessKey: keys.SecretAccessKey,
    sessionToken: keys.SessionToken,
  });
}

export interface CredentialSettings {
  region: string;
  /** A role to assume, from `--role-arn`. */
  role?: { arn: string; sessionName: string };
  /** A Kubernetes Secret with the keys that assume the role, from `--secret-creds`. */
  secret?: { namespace: string; name: string };
}

/** Finds one run's credentials: in `--aws-creds`, `--sts-creds`, the Secret or the environment, in that order. */
export class Credentials {
  readonly #settings: CredentialSettings;
  readonly #access: CloudAccess;
  readonly #clients: Clients;
  readonly #signal: AbortSignal;

  constructor(settings: CredentialSettings, access: CloudAccess, clients: Clients, signal: AbortSignal) {
    this.#settings = settings;
    this.#access = access;
    this.#clients = clients;
    this.#signal = signal;
  }

  cluster(): KeySource {
    const { role, secret } = this.#settings;
    const { 'aws-creds': awsCreds, 'sts-creds': stsCreds } = this.#access.files;
    if (awsCreds) {
      if (stsCreds || role) throw new InputError('--aws-creds cannot be combined with --sts-creds or --role-arn');
      return () => this.#fromProfile('aws-creds', awsCreds);
    }
    if (!role) {
      if (stsCreds || secret) throw new InputError(`--${stsCreds ? 'sts' : 'secret'}-creds needs --role-arn`);
      return () => this.#fromDefaultChain();
    }
    const sts = this.#clients.sts(() => {
      if (stsCreds) return this.#fromStsFile(stsCreds);
      return secret ? this.#fromSecret(secret) : this.#fromDefaultChain();
    });
    return async () => {
      const { Credentials: keys } = await sts.assumeRole({ RoleArn: role.arn, RoleSessionName: role.sessionName });
      return { ...keysOf(StsKeys.parse(keys)), expiration: keys?.Expiration };
    };
  }

  vpcOwner(): KeySource | undefined {
    const path = this.#access.files['vpc-owner-aws-creds'];
    return path ? () => this.#fromProfile('vpc-owner-aws-creds', path) : undefined;
  }

  async #fromProfile(flag: string, path: string): Promise<Keys> {
    // The SDK treats an unreadable file as empty, so it is read here first to report the real error.
    await this.#read(flag, path);
    return this.#fromThread('profile', `--${flag}`, { AWS_SHARED_CREDENTIALS_FILE: path, AWS_CONFIG_FILE: path });
  }

  async #fromDefaultChain(): Promise<Keys> {
    const { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret, AWS_SESSION_TOKEN: token } = this.#access.env;
    if (id && secret) return { accessKeyId: id, secretAccessKey: secret, sessionToken: token || undefined };
    return this.#fromThread('chain', 'the environment', {});
  }

  async #fromThread(mode: 'profile' | 'chain', where: string, overrides: Record<string, string>): Promise<Keys> {
    const given = Object.entries(this.#access.env).filter(([, value]) => value);
    // Without HOME, the SDK would fall back to the worker's home directory and read the profiles there.
    const home = this.#access.env.USERPROFILE || devNull;
    const env = { HOME: home, ...Object.fromEntries(given), AWS_REGION: this.#settings.region, ...overrides };
    const thread = new Worker(THREAD, { env, workerData: mode, execArgv: [] });
    const timeout = AbortSignal.timeout(THREAD_TIMEOUT_S * 1000);
    try {
      const [keys] = await once(thread, 'message', { signal: AbortSignal.any([this.#signal, timeout]) });
      return bareKeys(keys);
    } catch (error) {
      this.#signal.throwIfAborted();
      // A failed credential_process is reported with its command line and output, which may hold secrets.
      const reason = timeout.aborted
        ? `no answer in ${THREAD_TIMEOUT_S}s`
        : messageOf(error).replace(/Command failed.*/s, 'credential_process failed');
      const form = mode === 'profile' && !timeout.aborted ? ` (${PROFILE_FORM}.)` : '';
      throw credentialsBlocked(`No AWS credentials could be loaded from ${where}: ${reason}${form}`);
    } finally {
      await thread.terminate();
    }
  }

  async #fromStsFile(path: string): Promise<Keys> {
    const text = await this.#read('sts-creds', path);
    try {
      return keysOf(StsKeys.parse(JSON.parse(text).Credentials));
    } catch {
      // The parser's message would quote the file.
      throw credentialsBlocked(
        `--sts-creds: ${path} must be JSON with Credentials.AccessKeyId, .SecretAccessKey and .SessionToken`,
      );
    }
  }

  async #fromSecret({ namespace, name }: { namespace: string; name: string }): Promise<Keys> {
    const where = `--secret-creds: Secret ${namespace}/${name}`;
    const data = await this.#access.readSecret(namespace, name);
    if (!data) throw credentialsBlocked(`${where} does not exist`);
    const need = (key: string) => {
      if (!data[key]) throw credentialsBlocked(`${where} has no ${key}`);
      return bare(data[key]);
    };
    return {
      accessKeyId: need('aws_access_key_id'),
      secretAccessKey: need('aws_secret_access_key'),
      sessionToken: need('aws_session_token'),
    };
  }

  #read(flag: string, path: string): Promise<string> {
    return readFile(path).then(decodeText, (error) => {
      throw credentialsBlocked(`--${flag}: ${messageOf(error)}`);
    });
  }
}
