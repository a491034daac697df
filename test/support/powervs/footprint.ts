import { createHash } from 'node:crypto';
import { accountId, type Item, type State } from './state.ts';

const baseDomain = 'example.test';
const place = { region: 'tok', zone: 'tok04', vpcRegion: 'jp-tok', transitGatewayLocation: 'jp-tok' };
const crn = (service: string, location: string, id: string) =>
  `crn:v1:bluemix:public:${service}:${location}:a/${accountId}:${id}::`;

/** Adds a service instance. Its ID begins with `prefix`, which lets a test tell requests for it from others. */
function addInstance(state: State, prefix: string, service: string, location: string, fields: Partial<Item>): Item {
  const instance = state.add('instance', { state: 'active', resource_id: `id-of-${service}`, ...fields });
  const id = `${prefix}-${instance.id}`;
  return Object.assign(instance, { id, guid: id, region_id: location, crn: crn(service, location, id) });
}

/** What clusters share: a resource group, and a CIS zone that is not on the first page. Made on first use. */
function sharedParts(state: State) {
  if (state.all('zone').length === 0) {
    for (const name of ['hosted', 'hosted-2']) state.add('resource-group', { name });
    const cis = addInstance(state, 'cis', 'internet-svcs', 'global', { name: 'dns' });
    for (const name of [baseDomain, `a.${baseDomain}`, `b.${baseDomain}`]) state.add('zone', { name, parent: cis.id });
  }
  const zone = state.all('zone').at(-1) as Item;
  return { group: state.all('resource-group').at(-1) as Item, zone, cis: state.get('instance', zone.parent) as Item };
}

export function addServiceId(state: State, fields: Partial<Item>, grants: Record<string, string>[], prefix = ''): Item {
  const serviceId = state.add('service-id', fields);
  const id = prefix + serviceId.id;
  for (const grant of grants) {
    const attributes = Object.entries(grant).map(([key, value]) => ({ key, operator: 'stringEquals', value }));
    state.add('policy', { cluster: fields.cluster, parent: id, resource: { attributes } });
  }
  return Object.assign(serviceId, { id, iam_id: `iam-${id}` });
}

/** A load balancer as the cloud controller of cluster `name` makes it for a Service. */
export function addLoadBalancer(state: State, cluster: string, name: string, subnet: Item): Item {
  const balancer = state.add('load_balancer', { cluster, region: place.vpcRegion, subnets: [{ id: subnet.id }] });
  const uid = createHash('md5').update(balancer.id).digest('hex');
  const hostname = `${uid.slice(0, 8)}-${place.vpcRegion}.lb.appdomain.cloud`;
  return Object.assign(balancer, { name: `kube-${name}-${uid}`.slice(0, 63), hostname, provisioning_status: 'active' });
}

/**
 * Adds all that `hypershift create cluster powervs` and a running cluster leave in an account.
 * `state.of(infraId)` then lists what is left of it.
 */
export function addFootprint(state: State, { name = 'demo', namespace = 'clusters', infraId = name }: Names = {}) {
  const { group, zone, cis } = sharedParts(state);
  const cluster = infraId;
  const add = (kind: string, fields: Partial<Item>) => state.add(kind, { cluster, ...fields });
  const regional = { region: place.vpcRegion, resource_group: { id: group.id }, status: 'available' };

  const vpc = add('vpc', { ...regional, name: `${infraId}-vpc`, crn: crn('is', place.vpcRegion, `${infraId}-vpc`) });
  const addSubnet = (suffix: string) =>
    add('subnet', { ...regional, name: `${vpc.name}-${suffix}`, vpc: { id: vpc.id } });
  const subnet = addSubnet('sn');
  const balancer = addLoadBalancer(state, cluster, name, subnet);
  addLoadBalancer(state, cluster, name, addSubnet('sn2'));
  const wildcard = `*.apps.${name}.${baseDomain}`;
  const record = add('dns-record', { parent: zone.id, name: wildcard, type: 'CNAME', content: balancer.hostname });

  const workspace = addInstance(state, 'pvs', 'power-iaas', place.zone, {
    cluster,
    name: `${infraId}-pvs`,
    resource_group_id: group.id,
    resource_plan_id: 'id-of-power-virtual-server-group',
  });
  for (const serverName of ['dhcp-a', 'dhcp-b']) {
    const { id } = add('dhcp', { parent: workspace.id, status: 'ACTIVE' });
    add('dhcp-machine', { id, parent: workspace.id, serverName });
  }

  const gateway = add('gateway', { ...regional, name: `${infraId}-tg`, location: place.transitGatewayLocation });
  for (const [suffix, network] of Object.entries({ vpc, pvs: workspace })) {
    const connection = { name: `${gateway.name}-${suffix}-con`, network_id: network.crn, status: 'attached' };
    add('connection', { parent: gateway.id, ...connection });
  }

  const onWorkspace = { serviceName: 'power-iaas', serviceInstance: workspace.id };
  const grants = {
    'cloud-controller': [onWorkspace, { serviceName: 'is' }, { resourceType: 'resource-group' }],
    'node-management': [onWorkspace],
    ingress: [{ serviceName: 'internet-svcs' }],
    storage: [onWorkspace],
    'image-registry': [{ serviceName: 'cloud-object-storage' }],
  };
  const serviceIds = Object.entries(grants).map(([component, granted]) =>
    addServiceId(state, { cluster, name: `${name}-${namespace}-${name}-${component}-creds` }, granted),
  );

  const storage = addInstance(state, 'cos', 'cloud-object-storage', 'global', {
    cluster,
    name: `${infraId}-image-registry`,
    resource_group_id: group.id,
    resource_plan_id: '744bfc56-d12c-4866-88d5-dac9139e0e5d',
  });
  const bucket = add('bucket', { parent: storage.id, name: `${storage.name}-jp-tok-abcdef`, region: 'jp-tok' });
  for (const key of ['007', ' a&b <c>\r', 'blobs/1', 'blobs/1']) add('object', { parent: bucket.id, key });
  add('object', { parent: bucket.id, key: 'blobs/1', marker: true });
  add('upload', { parent: bucket.id, key: 'blobs/half done' });
  const onStorage = { serviceName: 'cloud-object-storage', serviceInstance: storage.id };
  const keyServiceId = addServiceId(state, { cluster, name: storage.name }, [onStorage], 'key-');
  const addKey = (credentials: object) => {
    const key = add('resource-key', { parent: storage.id, state: 'active', credentials });
    return Object.assign(key, { guid: key.id });
  };
  const keyFor = (id: string) => addKey({ apikey: 'dummy-cos-secret', iam_serviceid_crn: `crn:v1::serviceid:${id}` });
  const key = keyFor(keyServiceId.id);
  keyFor('already-deleted');
  addKey({ REDACTED: 'REDACTED' });

  /** What the flags alone say. */
  const scope = { name, namespace, infraId, baseDomain, resourceGroup: group.name, ...place };
  /** What a HostedCluster adds to that. */
  const spec = { cisCrn: cis.crn, cisZoneId: zone.id, specServiceInstanceId: workspace.id, specVpcName: vpc.name };
  return { scope, spec, vpc, subnet, balancer, record, workspace, gateway, serviceIds, storage, bucket, key };
}

interface Names {
  name?: string;
  namespace?: string;
  infraId?: string;
}
