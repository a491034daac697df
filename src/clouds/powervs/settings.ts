import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { BlockedError, InputError, messageOf } from '../../model/errors.ts';
import type { CloudAccess } from '../cleanup.ts';
import type { PowerVsScope } from './scope.ts';

type Env = CloudAccess['env'];

export function badCredentials(message: string): BlockedError {
  return new BlockedError({
    cause: 'credentials',
    message,
    fix: 'Put a valid key in IBMCLOUD_API_KEY, or name its file in IBMCLOUD_CREDENTIALS. Then try again, or resume the run.',
  });
}

export async function readApiKey(env: Env): Promise<string> {
  let key = env.IBMCLOUD_API_KEY;
  if (!key && env.IBMCLOUD_CREDENTIALS) {
    // A relative path means the command's folder, which is not the worker's.
    key = await readFile(resolve(env.PWD ?? '', env.IBMCLOUD_CREDENTIALS), 'utf8').catch((error) => {
      throw badCredentials(`Cannot read the file named by IBMCLOUD_CREDENTIALS: ${messageOf(error)}`);
    });
  }
  key = key?.trim();
  if (!key) throw badCredentials('No IBM Cloud API key was given.');
  if (!/^[!-~]+$/.test(key) || /["{}]/.test(key)) {
    throw badCredentials('The IBM Cloud API key is malformed: give the bare key, without JSON, quotes or spaces.');
  }
  return key;
}

function hostLabel(env: Env, service: string): string {
  const variable = `IBMCLOUD_${service}_API_ENDPOINT`;
  const label = env[variable];
  if (label && !/^[a-z0-9-]+(\.[a-z0-9-]+)*$/.test(label)) {
    throw new InputError(`${variable} must be a host label such as "private", not a URL.`);
  }
  return label ? `${label}.` : '';
}

/** What precedes each service's host name: the scheme, or a gateway that takes the host as its first path segment. */
function urlPrefix(env: Env): string {
  if (!env.IBMCLOUD_ENDPOINT_URL) return 'https://';
  const url = URL.parse(env.IBMCLOUD_ENDPOINT_URL);
  const loopback = url?.protocol === 'http:' && ['127.0.0.1', '[::1]', 'localhost'].includes(url.hostname);
  if (!url || !(loopback || url.protocol === 'https:')) {
    throw new InputError(
      'IBMCLOUD_ENDPOINT_URL receives the API key, so it must be an https URL, or http on loopback.',
    );
  }
  return `${url.origin}${url.pathname.replace(/\/*$/, '/')}`;
}

export function endpoints(env: Env, { region, vpcRegion }: PowerVsScope) {
  const prefix = urlPrefix(env);
  const platform = prefix + hostLabel(env, 'PLATFORM');
  const cosLabel = hostLabel(env, 'COS');
  return {
    iam: `${platform}iam.cloud.ibm.com`,
    controller: `${platform}resource-controller.cloud.ibm.com`,
    catalog: `${platform}globalcatalog.cloud.ibm.com/api/v1`,
    cis: `${prefix}api.cis.cloud.ibm.com/v1`,
    transit: `${prefix}transit.cloud.ibm.com/v1`,
    vpc: `${prefix}${hostLabel(env, 'VPC')}${vpcRegion}.iaas.cloud.ibm.com/v1`,
    power: `${prefix}${hostLabel(env, 'POWER')}${region}.power-iaas.cloud.ibm.com/pcloud/v1`,
    cos: (cosRegion: string) => `${prefix}s3.${cosLabel}${cosRegion}.cloud-object-storage.appdomain.cloud`,
  };
}
