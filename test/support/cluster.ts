import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { loadAll } from 'js-yaml';
import { Client, Pool } from 'undici';
import { eventually } from './eventually.ts';
import { type Access, writeKubeconfig } from './kubeconfig.ts';

export { eventually };

// biome-ignore lint/suspicious/noExplicitAny: tests reach into objects of every kind
type Json = any;

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; [field: string]: Json };
  [field: string]: Json;
}

export interface CrdOptions {
  group: string;
  kind: string;
  plural?: string;
  shortNames?: string[];
  scope?: 'Namespaced' | 'Cluster';
  /** All are served and the first is stored. Default: `['v1']`. */
  versions?: string[];
}

interface Resource {
  name: string;
  kind: string;
  namespaced: boolean;
}

export type Cluster = ReturnType<typeof connect>;

const MERGE_PATCH = 'application/merge-patch+json';

export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

/**
 * The tests' own view of a cluster, which shares no code with the product. Every method but `request` throws when the
 * server refuses. A namespaced object without a namespace is in `default`.
 */
export function connect(access: Access & { kubeconfig?: string }) {
  const client = new Client(access.server, { connect: { ca: access.ca }, allowH2: true });
  // A connection for each watch. One that is refused, as it is again and again once a CRD is gone, is used for the next.
  const streams = new Pool(access.server, { connect: { ca: access.ca }, allowH2: false, bodyTimeout: 0 });
  const resources = new Map<string, Resource>();

  /** A string body is sent as it is. The reply's body is parsed when it is JSON. */
  async function request(method: string, path: string, body?: unknown, contentType?: string) {
    const reply = await client.request({
      method,
      path,
      headers: {
        authorization: `Bearer ${access.token}`,
        'content-type': contentType ?? (method === 'PATCH' ? MERGE_PATCH : 'application/json'),
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const isJson = reply.headers['content-type']?.includes('json');
    return { status: reply.statusCode, body: (await (isJson ? reply.body.json() : reply.body.text())) as Json };
  }

  async function send(method: string, path: string, body?: unknown, contentType?: string): Promise<Json> {
    return accepted(`${method} ${path}`, await request(method, path, body, contentType));
  }

  async function discover(apiVersion: string, kind: string): Promise<Resource | undefined> {
    const key = `${apiVersion} ${kind}`;
    if (!resources.has(key)) {
      const served: Resource[] = (await unlessMissing('GET', groupPath(apiVersion)))?.resources ?? [];
      for (const resource of served.filter(({ name }) => !name.includes('/'))) {
        resources.set(`${apiVersion} ${resource.kind}`, resource);
      }
    }
    return resources.get(key);
  }

  async function unlessMissing(method: string, path: string, body?: unknown): Promise<Json> {
    const reply = await request(method, path, body);
    return reply.status === 404 ? undefined : accepted(`${method} ${path}`, reply);
  }

  /** Throws for a kind that was never served, so that a typo cannot pass for a deleted object. */
  async function collectionPath(apiVersion: string, kind: string, namespace?: string): Promise<string> {
    const resource = await discover(apiVersion, kind);
    if (!resource) throw new Error(`The cluster does not serve ${kind} in ${apiVersion}`);
    const scope = resource.namespaced && namespace ? `/namespaces/${namespace}` : '';
    return `${groupPath(apiVersion)}${scope}/${resource.name}`;
  }

  async function objectPath({ apiVersion, kind, metadata }: KubeObject, namespace = 'default'): Promise<string> {
    const collection = await collectionPath(apiVersion, kind, metadata.namespace ?? namespace);
    return `${collection}/${encodeURIComponent(metadata.name)}`;
  }

  async function create(object: KubeObject): Promise<KubeObject> {
    const { apiVersion, kind, metadata } = object;
    const created = await send('POST', await collectionPath(apiVersion, kind, metadata.namespace ?? 'default'), object);
    return untilUsable(created);
  }

  /** Server-side apply, in order. `namespace` is for objects that name none. Returns the live objects. */
  async function apply(input: KubeObject | KubeObject[] | string, namespace?: string): Promise<KubeObject[]> {
    const objects = typeof input === 'string' ? (loadAll(input).filter(Boolean) as KubeObject[]) : [input].flat();
    const applied: KubeObject[] = [];
    for (const object of objects) {
      const path = `${await objectPath(object, namespace)}?fieldManager=test&force=true`;
      applied.push(await untilUsable(await send('PATCH', path, object, 'application/apply-patch+yaml')));
    }
    return applied;
  }

  /** Waits until a CRD is established and in both forms of discovery. Other objects are usable at once. */
  async function untilUsable(object: KubeObject): Promise<KubeObject> {
    if (object.kind !== 'CustomResourceDefinition') return object;
    const { group, names, versions } = object.spec;
    await eventually(async () => {
      const conditions: Json[] = (await get(object))?.status.conditions ?? [];
      return conditions.some(({ type, status }) => type === 'Established' && status === 'True');
    });
    for (const { name: version } of versions.filter(({ served }: Json) => served)) {
      resources.delete(`${group}/${version} ${names.kind}`);
      await eventually(async () => (await discover(`${group}/${version}`, names.kind)) !== undefined);
      await eventually(() => inAggregatedDiscovery(group, version, names.plural));
    }
    return object;
  }

  async function inAggregatedDiscovery(group: string, version: string, plural: string): Promise<boolean> {
    const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
    const headers = { authorization: `Bearer ${access.token}`, accept };
    const { items }: Json = await (await client.request({ method: 'GET', path: '/apis', headers })).body.json();
    const versions: Json[] = items.find(({ metadata }: Json) => metadata.name === group)?.versions ?? [];
    const served: Json[] = versions.find((entry) => entry.version === version)?.resources ?? [];
    return served.some(({ resource }) => resource === plural);
  }

  async function get(object: KubeObject): Promise<KubeObject | undefined> {
    return unlessMissing('GET', await objectPath(object));
  }

  /** Every object that exists as an `ADDED` event, then each change. It ends when the server closes the stream. */
  async function* watch(apiVersion: string, kind: string, options: { namespace?: string; signal: AbortSignal }) {
    const path = `${await collectionPath(apiVersion, kind, options.namespace)}?watch=1&resourceVersion=0`;
    const headers = { authorization: `Bearer ${access.token}` };
    const { statusCode, body } = await streams.request({ method: 'GET', path, headers, signal: options.signal });
    if (statusCode >= 300) throw new Error(`GET ${path} answered ${statusCode}: ${await body.text()}`);
    try {
      for await (const line of createInterface({ input: body }).on('error', () => {})) {
        const event: { type: string; object: KubeObject } = JSON.parse(line);
        if (event.type === 'ERROR') return;
        yield event;
      }
    } finally {
      body.on('error', () => {}).destroy();
    }
  }

  return {
    request,
    pathOf: objectPath,
    watch,
    create,
    apply,
    get,
    exists: async (object: KubeObject) => (await get(object)) !== undefined,

    /** Without a namespace, lists across all of them. */
    async list(apiVersion: string, kind: string, namespace?: string): Promise<KubeObject[]> {
      const { items } = await send('GET', await collectionPath(apiVersion, kind, namespace));
      return items.map((item: Json) => ({ apiVersion, kind, ...item }));
    },

    async patch(object: KubeObject, mergePatch: unknown): Promise<KubeObject> {
      return send('PATCH', await objectPath(object), mergePatch);
    },

    async patchStatus(object: KubeObject, mergePatch: unknown): Promise<KubeObject> {
      return send('PATCH', `${await objectPath(object)}/status`, mergePatch);
    },

    /** Requests background deletion and does not wait for it. An absent object is fine. */
    async remove(object: KubeObject): Promise<void> {
      await unlessMissing('DELETE', await objectPath(object), { propagationPolicy: 'Background' });
    },

    async namespace(prefix = 'test'): Promise<string> {
      const name = unique(prefix);
      await create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      return name;
    },

    async installCrd(options: CrdOptions): Promise<KubeObject> {
      const [crd] = await apply(schemalessCrd(options));
      return crd;
    },

    kubeconfigFor(changes: { token?: string; server?: string; namespace?: string } = {}): string {
      const { token = access.token, server = access.server, namespace } = changes;
      // The control plane's folder is removed with it, even when this process is killed.
      const folder = access.kubeconfig ? dirname(access.kubeconfig) : temporaryFolder();
      return writeKubeconfig(folder, { ca: access.ca, token, server, namespace });
    },

    /** Creates the ServiceAccount if it is missing. */
    async serviceAccountToken(namespace: string, name: string): Promise<string> {
      const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } };
      if (!(await get(account))) await apply(account);
      return (await send('POST', `${await objectPath(account)}/token`, { spec: {} })).status.token;
    },

    /** Optional: an idle connection does not keep the process running. */
    close: () => Promise.all([client.destroy(), streams.destroy()]),
  };
}

function accepted(action: string, { status, body }: { status: number; body: Json }): Json {
  if (status >= 300) throw new Error(`${action} answered ${status}: ${body.message ?? body}`);
  return body;
}

function groupPath(apiVersion: string): string {
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'winddown-kubeconfig-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function schemalessCrd(options: CrdOptions): KubeObject {
  const { group, kind, plural = `${kind.toLowerCase()}s`, scope = 'Namespaced', versions = ['v1'] } = options;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.${group}`,
      // The API server refuses a group under k8s.io without this.
      annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' },
    },
    spec: {
      group,
      scope,
      names: { kind, plural, shortNames: options.shortNames },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      })),
    },
  };
}
