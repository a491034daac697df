import ResourceController from '@ibm-cloud/platform-services/resource-controller/v2.js';
import type { CloudResource } from '../../model/cloud.ts';
import { filterEach } from '../batch.ts';
import type { Context } from './account.ts';
import { unlessGone } from './errors.ts';
import {
  deleteInstance,
  findInstances,
  getInstance,
  type Instance,
  instanceExists,
  instanceHolds,
  listInInstance,
} from './instances.ts';
import { cosRegion, deleteBucket, listBuckets } from './s3.ts';
import { deleteServiceId, getServiceId, grantsOf } from './service-ids.ts';
import { detailOf, flatMapEach, knownIds, type Stage } from './stage.ts';

const standardPlanId = '744bfc56-d12c-4866-88d5-dac9139e0e5d';

function registryInstances(context: Context, known: CloudResource[]): Promise<Instance[]> {
  const filter = { name: `${context.scope.infraId}-image-registry`, resourcePlanId: standardPlanId };
  return findInstances(context, filter, knownIds(known, 'object-storage'));
}

async function registryKeys(
  context: Context,
  instances: Instance[],
): Promise<{ guid: string; instance: Instance; serviceId: string | undefined }[]> {
  return flatMapEach(instances, async (instance) => {
    const pager = new ResourceController.ResourceKeysForInstancePager(context.controller, { id: instance.guid });
    const listing = context.call('list resource keys', () => pager.getAll());
    const keys = await listInInstance(context, instance.guid, listing);
    return keys.flatMap(({ guid, state, credentials }) =>
      // Credentials may be redacted, which hides the service ID.
      guid && state !== 'removed'
        ? { guid, instance, serviceId: credentials?.iam_serviceid_crn?.split(':').at(-1) }
        : [],
    );
  });
}

export const buckets: Stage = {
  name: 'buckets',
  after: [],
  async discover(context, known) {
    const active = (await registryInstances(context, known)).filter(({ state }) => state === 'active');
    return flatMapEach(active, async (instance) => {
      const { crn, name } = instance;
      // The registry operator collapses dashes and cuts the name short.
      const prefix = `${name}-${cosRegion(context)}`.replace(/-+/g, '-').slice(0, 61);
      return (await listBuckets(context, instance))
        .filter((bucket) => bucket.startsWith(prefix))
        .map((id) => ({
          type: 'bucket',
          id,
          evidence: `named ${prefix}… in instance ${name}`,
          data: true,
          detail: { instance: crn },
        }));
    });
  },
  exists: (context, bucket) =>
    instanceHolds(context, detailOf(bucket, 'instance'), async (instance) =>
      (await listBuckets(context, instance)).includes(bucket.id),
    ),
  remove: (context, bucket) => deleteBucket(context, detailOf(bucket, 'instance'), bucket.id),
};

/** A key may have been issued to a service ID that existed before it, so one with access to anything else stays. */
export const keyServiceIds: Stage = {
  name: 'key-service-ids',
  after: [],
  async discover(context, known) {
    const seen = knownIds(known, 'key-service-id');
    const instances = await registryInstances(context, known);
    const keys = await registryKeys(context, instances);
    // A key may go before its service ID does, and so may the instance.
    const registry = [...instances.flatMap(({ guid, crn }) => [guid, crn]), ...knownIds(known, 'object-storage')];
    const ids = [...new Set([...keys.flatMap(({ serviceId }) => serviceId ?? []), ...seen])];
    return flatMapEach(ids, async (id) => {
      const serviceId = await unlessGone(getServiceId(context, { id }));
      if (!serviceId) return [];
      const grants = await grantsOf(context, serviceId.iam_id);
      const confined = grants.every(({ serviceInstance = '' }) => registry.includes(serviceInstance));
      if (!confined || (grants.length === 0 && !seen.includes(id))) return [];
      const evidence = `behind a key of ${context.scope.infraId}-image-registry, with no policy on anything else`;
      return [{ type: 'key-service-id', id, evidence }];
    });
  },
  exists: getServiceId,
  remove: deleteServiceId,
};

export const resourceKeys: Stage = {
  name: 'resource-keys',
  after: ['key-service-ids'],
  async discover(context, known) {
    return (await registryKeys(context, await registryInstances(context, known))).map(({ guid, instance }) => ({
      type: 'resource-key',
      id: guid,
      evidence: `a key of instance ${instance.name}`,
    }));
  },
  async exists(context, key, known) {
    const holders = await filterEach(knownIds(known, 'object-storage'), (id) =>
      instanceHolds(context, id, async (instance) =>
        (await registryKeys(context, [instance])).some(({ guid }) => guid === key.id),
      ),
    );
    return holders.length > 0;
  },
  async remove({ call, controller }, { id }) {
    await call('delete a resource key', () => controller.deleteResourceKey({ id }));
  },
};

export const objectStorage: Stage = {
  name: 'object-storage',
  after: ['buckets', 'resource-keys'],
  async discover(context, known) {
    return (await registryInstances(context, known)).map(({ guid, name }) => ({
      type: 'object-storage',
      id: guid,
      evidence: `named ${name} in resource group ${context.scope.resourceGroup}`,
      data: true,
    }));
  },
  exists: instanceExists,
  async remove(context, { id }) {
    const instance = await getInstance(context, id);
    // Deleting the instance would take along buckets that no plan has shown.
    const others = instance?.state === 'active' ? await listBuckets(context, instance) : [];
    return others.length ? others.map((name) => `bucket ${name}`) : deleteInstance(context, id);
  },
};
