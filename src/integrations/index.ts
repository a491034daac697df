// Every layer may import this file, so it and each `integration.ts` hold only data and import only types.
// The functions that some integrations add are listed in `behaviours.ts`, which is loaded with the planner.

import type { Integration } from '../model/integration.ts';
import { ack } from './ack/integration.ts';
import { argocd } from './argocd/integration.ts';
import { awsLoadBalancerController } from './aws-load-balancer-controller/integration.ts';
import { azureServiceOperator } from './azure-service-operator/integration.ts';
import { calico } from './calico/integration.ts';
import { capsule } from './capsule/integration.ts';
import { certManager } from './cert-manager/integration.ts';
import { cliUtils } from './cli-utils/integration.ts';
import { cloudnativePg } from './cloudnative-pg/integration.ts';
import { clusterAddOns } from './cluster-add-ons/integration.ts';
import { clusterApi } from './cluster-api/integration.ts';
import { clusterAutoscaler } from './cluster-autoscaler/integration.ts';
import { configConnector } from './config-connector/integration.ts';
import { crossplane } from './crossplane/integration.ts';
import { crossplaneProviders } from './crossplane-providers/integration.ts';
import { deploymentTools } from './deployment-tools/integration.ts';
import { externalDns } from './external-dns/integration.ts';
import { externalSecrets } from './external-secrets/integration.ts';
import { flux } from './flux/integration.ts';
import { gatewayApi } from './gateway-api/integration.ts';
import { gke } from './gke/integration.ts';
import { helm } from './helm/integration.ts';
import { hnc } from './hnc/integration.ts';
import { hypershift } from './hypershift/integration.ts';
import { istio } from './istio/integration.ts';
import { k3s } from './k3s/integration.ts';
import { kapp } from './kapp/integration.ts';
import { karpenter } from './karpenter/integration.ts';
import { keda } from './keda/integration.ts';
import { kubeblocks } from './kubeblocks/integration.ts';
import { longhorn } from './longhorn/integration.ts';
import { microk8s } from './microk8s/integration.ts';
import { olm } from './olm/integration.ts';
import { openshift } from './openshift/integration.ts';
import { rook } from './rook/integration.ts';
import { strimzi } from './strimzi/integration.ts';
import { verticalPodAutoscaler } from './vertical-pod-autoscaler/integration.ts';
import { volumeSnapshots } from './volume-snapshots/integration.ts';
import { zalandoPostgres } from './zalando-postgres/integration.ts';

export const INTEGRATIONS: Integration[] = [
  // Stored hashes depend on the order of these six.
  cliUtils,
  helm,
  kapp,
  argocd,
  flux,
  kubeblocks,
  // The others are in alphabetical order.
  ack,
  awsLoadBalancerController,
  azureServiceOperator,
  calico,
  capsule,
  certManager,
  cloudnativePg,
  clusterAddOns,
  clusterApi,
  clusterAutoscaler,
  configConnector,
  crossplane,
  crossplaneProviders,
  deploymentTools,
  externalDns,
  externalSecrets,
  gatewayApi,
  gke,
  hnc,
  hypershift,
  istio,
  k3s,
  karpenter,
  keda,
  longhorn,
  microk8s,
  olm,
  openshift,
  rook,
  strimzi,
  verticalPodAutoscaler,
  volumeSnapshots,
  zalandoPostgres,
];
