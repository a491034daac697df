import { readFile } from 'node:fs/promises';
import { Agent } from 'node:https';
import { createSecureContext, getCACertificates, type SecureContext } from 'node:tls';
import { AuthorizationManagementClient } from '@azure/arm-authorization';
import { ResourceManagementClient, type ResourceManagementClientOptionalParams } from '@azure/arm-resources';
import { ClientSecretCredential } from '@azure/identity';
import { InputError, messageOf } from '../../model/errors.ts';
import type { CloudAccess } from '../cleanup.ts';
import type { Credentials } from './credentials.ts';
import type { Endpoints } from './endpoints.ts';

const REQUEST_TIMEOUT_MS = 60_000;
const MAX_CONNECTIONS = 8;

export interface Clients {
  resources: ResourceManagementClient;
  authorization: AuthorizationManagementClient;
  close(): void;
}

/** SDK clients for one run. With an agent of their own, they ignore the proxy settings of the worker's process. */
export async function createClients(
  { subscriptionId, tenantId, clientId, clientSecret }: Credentials,
  { authorityHost, resourceManager: endpoint, tokenScope }: Endpoints,
  env: CloudAccess['env'],
  signal: AbortSignal,
): Promise<Clients> {
  const agentOptions = { keepAlive: true, maxSockets: MAX_CONNECTIONS, proxyEnv: env, secureContext: await trust(env) };
  const agent = new Agent(agentOptions);
  const transport = {
    agent,
    retryOptions: { maxRetries: 3, retryDelayInMs: 100 },
    additionalPolicies: [
      {
        position: 'perCall',
        policy: {
          name: 'runLifetime',
          sendRequest(request, next) {
            request.timeout = REQUEST_TIMEOUT_MS;
            // A signal for each request, as Node warns of more than ten listeners on one.
            request.abortSignal = AbortSignal.any([signal]);
            return next(request);
          },
        },
      },
    ],
  } satisfies ResourceManagementClientOptionalParams;
  const credential = new ClientSecretCredential(tenantId, clientId, clientSecret, {
    ...transport,
    authorityHost,
    // Discovery would ask the public cloud about any other authority.
    disableInstanceDiscovery: true,
  });
  return {
    resources: new ResourceManagementClient(credential, subscriptionId, {
      ...transport,
      endpoint,
      credentials: { scopes: [tokenScope] },
    }),
    authorization: new AuthorizationManagementClient(credential, subscriptionId, {
      ...transport,
      endpoint,
      $host: endpoint,
      credentialScopes: tokenScope,
    }),
    close: () => agent.destroy(),
  };
}

async function trust({ NODE_EXTRA_CA_CERTS: path }: CloudAccess['env']): Promise<SecureContext | undefined> {
  if (!path) return undefined;
  const extra = await readFile(path, 'utf8').catch((error) => {
    throw new InputError(`Cannot read NODE_EXTRA_CA_CERTS: ${messageOf(error)}`);
  });
  return createSecureContext({ ca: [...getCACertificates('bundled'), extra] });
}
