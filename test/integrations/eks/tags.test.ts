import { expect, it } from 'vitest';
import { claimsOf, ownershipRule, tagSearch } from '../../../src/integrations/eks/cloud/tags.ts';

it('says which clusters a set of tags names, and how', () => {
  const tags = {
    'aws:eks:cluster-name': 'c',
    'elbv2.k8s.aws/cluster': 'a',
    'kubernetes.io/cluster/b.example.test': 'shared',
    'ebs.csi.aws.com/cluster': 'true',
    'karpenter.sh/discovery': 'd',
  };
  expect(claimsOf(Object.entries(tags).map(([Key, Value]) => ({ Key, Value })))).toMatchObject([
    { cluster: 'b.example.test', relation: 'shared', tag: 'kubernetes.io/cluster/b.example.test=shared' },
    { cluster: 'a', relation: 'owner', writer: 'load-balancer-controller' },
    { cluster: 'c', relation: 'member' },
  ]);
});

it('finds every owner tag with its one search', () => {
  const pattern = new RegExp(`^${tagSearch().Filters[0].Values[0].replaceAll('*', '.*')}$`);
  const keys = ownershipRule('a').ownerTags.map(({ key }) => key);
  expect(keys).toContain('KubernetesCluster');
  expect(keys.filter((key) => !pattern.test(key))).toEqual([]);
});
