import { expect } from 'vitest';
import { REGION, startAws } from '../../../support/aws/cloud.ts';
import { EksSite, owned } from '../../../support/aws/eks-parts.ts';
import { listAsTagged } from '../../../support/aws/tag-listing.ts';
import * as make from '../../../support/builders.ts';
import type { Cluster } from '../../../support/cluster.ts';
import { ownCluster } from '../../../support/e2e.ts';
import { startOperator } from '../../../support/operator.ts';
import { volumeWith } from '../../eks/contents.ts';
import { startEndpoint } from '../../eks/endpoint.ts';
import type { Guide } from '../support/guide.ts';
import { untilPopulated } from '../support/populated.ts';

const BALANCER = 'service.k8s.aws/resources';

async function exposeService(cluster: Cluster, hostname: string) {
  const body = { spec: { type: 'LoadBalancer', selector: { app: 'web' }, ports: [{ port: 443 }] } };
  const service = await cluster.create(make.service('web', { namespace: 'shop', finalizers: [BALANCER], body }));
  await untilPopulated('shop', cluster);
  return cluster.patchStatus(service, { status: { loadBalancer: { ingress: [{ hostname }] } } });
}

// One control plane plays both clusters in turn, because each would take seconds to start.
export async function follow({ run, env, useKubeconfig }: Guide, { onTestFinished }) {
  const [aws, { controlPlane, cluster, stop }] = await Promise.all([startAws(), ownCluster()]);
  onTestFinished(() => Promise.all([aws.stop(), stop()]));
  Object.assign(env, aws.env);
  useKubeconfig(controlPlane.kubeconfig);
  const controller = await startOperator(cluster, { apiVersion: 'v1', kind: 'Service', finalizer: BALANCER });
  onTestFinished(controller.stop);
  const dns = await cluster.create(make.deployment('coredns', { namespace: 'kube-system' }));
  const resolver = { spec: { selector: { app: 'coredns' }, ports: [{ port: 53 }] } };
  await cluster.create(make.service('kube-dns', { namespace: 'kube-system', body: resolver }));

  await cluster.create(make.namespace('shop'));
  const service = await exposeService(cluster, 'web.example.com');
  await run('winddown destroy cluster-contents');
  expect(controller.cleaned).toEqual(['shop/web']);
  expect([await cluster.exists(service), await cluster.exists(dns)]).toEqual([false, true]);

  const site = await EksSite.create(aws);
  const secrets = { [aws.env.AWS_ACCESS_KEY_ID]: aws.env.AWS_SECRET_ACCESS_KEY };
  const endpoint = await startEndpoint(controlPlane, { clusterId: 'demo', region: REGION, secrets });
  onTestFinished(endpoint.stop);
  const { url, certificateAuthority: data } = endpoint;
  const demo = await site.cluster('demo', { endpoint: url, certificateAuthority: { data } });
  const balancer = await site.balancer({ 'elbv2.k8s.aws/cluster': 'demo' });
  const retained = await site.volume(owned('demo'));
  await cluster.apply([make.namespace('shop'), volumeWith(retained, 'Retain')]);
  await exposeService(cluster, balancer.host);
  const ofDemo = [...demo.ids, balancer.id, balancer.targetGroup];

  await run('winddown destroy eks demo');
  expect(await cluster.exists(service)).toBe(false);
  expect(await site.standing([...ofDemo, retained, site.vpcId])).toEqual([retained, site.vpcId]);

  const { id, targetGroup } = await site.balancer({ 'elbv2.k8s.aws/cluster': 'old' });
  listAsTagged(aws);
  await run('winddown leftovers aws');
  expect(await site.standing([retained, id, targetGroup])).toHaveLength(3);
}
