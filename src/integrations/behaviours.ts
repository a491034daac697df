import type { Behaviour } from '../planning/knowledge/behaviour.ts';
import { argocd } from './argocd/behaviour.ts';
import { awsLoadBalancerController } from './aws-load-balancer-controller/behaviour.ts';
import { calico } from './calico/behaviour.ts';
import { capsule } from './capsule/behaviour.ts';
import { clusterApi } from './cluster-api/behaviour.ts';
import { crossplane } from './crossplane/behaviour.ts';
import { externalDns } from './external-dns/behaviour.ts';
import { flux } from './flux/behaviour.ts';
import { helm } from './helm/behaviour.ts';
import { hnc } from './hnc/behaviour.ts';
import { hypershift } from './hypershift/behaviour.ts';
import { kapp } from './kapp/behaviour.ts';
import { kubeblocks } from './kubeblocks/behaviour.ts';
import { rook } from './rook/behaviour.ts';
import { volumeSnapshots } from './volume-snapshots/behaviour.ts';
import { zalandoPostgres } from './zalando-postgres/behaviour.ts';

/** The functions of those integrations that need more than data. */
export const BEHAVIOURS: Behaviour[] = [
  argocd,
  awsLoadBalancerController,
  calico,
  capsule,
  clusterApi,
  crossplane,
  externalDns,
  flux,
  helm,
  hnc,
  hypershift,
  kapp,
  kubeblocks,
  rook,
  volumeSnapshots,
  zalandoPostgres,
];
