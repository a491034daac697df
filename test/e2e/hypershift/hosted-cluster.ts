import { onTestFinished } from 'vitest';
import { cluster } from '../../support/e2e.ts';
import { startOperator } from '../../support/operator.ts';
import { installUpstreamCrds } from '../../support/upstream-crds.ts';

const group = 'hypershift.openshift.io';
export const apiVersion = `${group}/v1beta1`;
export const OPERATOR_FINALIZER = `${group}/finalizer`;
export const OUR_FINALIZER = 'openshift.io/destroy-cluster';
export const CLEANUP_ANNOTATION = `${group}/cleanup-cloud-resources`;

const release = { image: 'example.invalid/release:4.19.0' };

export const installCrds = () =>
  installUpstreamCrds(
    cluster,
    'hypershift',
    ['HostedCluster', 'NodePool'].map((kind) => ({ group, kind, versions: ['v1beta1'] })),
  );

/** A HostedCluster that the real CRD accepts, held by the operator's finalizer. Its infra ID is its name. */
export function createHostedCluster(namespace, name, spec = {}, metadata = {}) {
  const published = { APIServer: 'LoadBalancer', OAuthServer: 'Route', Konnectivity: 'Route', Ignition: 'Route' };
  return cluster.create({
    apiVersion,
    kind: 'HostedCluster',
    metadata: { namespace, name, finalizers: [OPERATOR_FINALIZER], ...metadata },
    spec: {
      infraID: name,
      release,
      pullSecret: { name: 'pull-secret' },
      platform: { type: 'None' },
      etcd: { managementType: 'Managed', managed: { storage: { type: 'PersistentVolume' } } },
      networking: { clusterNetwork: [{ cidr: '10.132.0.0/14' }], serviceNetwork: [{ cidr: '172.31.0.0/16' }] },
      services: Object.entries(published).map(([service, type]) => ({ service, servicePublishingStrategy: { type } })),
      ...spec,
    },
  });
}

export const createNodePool = ({ metadata: { namespace, name } }, metadata = {}) =>
  cluster.create({
    apiVersion,
    kind: 'NodePool',
    metadata: { namespace, name: `${name}-workers`, ...metadata },
    spec: {
      clusterName: name,
      replicas: 0,
      release,
      platform: { type: 'None' },
      management: { upgradeType: 'InPlace' },
    },
  });

export const createSecret = (namespace, infraId, { metadata = {}, stringData = {} } = {}) =>
  cluster.create({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      namespace,
      name: `${infraId}-key`,
      labels: { [`${group}/auto-created-for-infra`]: infraId },
      ...metadata,
    },
    stringData,
  });

export const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid }],
});

/** Stands in for the HyperShift operator in one namespace, until the test ends. */
export async function startHypershiftOperator(namespace, options = {}, onFinished = onTestFinished) {
  const kind = 'HostedCluster';
  const operator = await startOperator(cluster, {
    apiVersion,
    kind,
    finalizer: OPERATOR_FINALIZER,
    namespace,
    ...options,
  });
  onFinished(operator.stop);
  return operator;
}

/** The words that name a HostedCluster on the command line. */
export const wordsFor = (platform, { metadata: { namespace, name } }) => [
  ...['hypershift', platform],
  ...['--name', name, '--namespace', namespace],
];
