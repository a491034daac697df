import { beforeAll, expect, it } from 'vitest';
import { EksSite, owned } from '../../../support/aws/eks-parts.ts';
import { isChange } from '../../../support/aws/fault-proxy.ts';
import { cloud, idsOf } from '../../../support/aws/harness.ts';
import { drain, NOTHING_RECORDED, openEks } from './helpers.ts';

const blocked = (cause: string, text: string) => ({ blockers: [{ cause, message: expect.stringContaining(text) }] });

export function guardTests() {
  let site: EksSite;
  beforeAll(async () => {
    site = await EksSite.create(cloud);
  });

  it.each([{ name: 'prod*' }, { name: '' }, { region: 'example.test/' }])('rejects %j before any call', async (bad) => {
    await expect(openEks({ name: 'prod', region: site.region, ...bad })).rejects.toThrow('bad EKS settings');
    expect(cloud.proxy.calls).toEqual([]);
  });

  it('touches neither a later cluster with the same name nor its resources, in mid-run or afterwards', async () => {
    const first = await site.cluster('again');
    const session = await openEks(first.scope);
    const [planned] = await session.discover('cluster', []);
    await drain(session, 'cluster');
    const second = await site.cluster('again');
    const group = await site.group({ 'elbv2.k8s.aws/cluster': 'again' });
    expect(second.scope.identity.oidcIssuer).not.toBe(first.scope.identity.oidcIssuer);
    cloud.proxy.reset();

    const refusal = blocked('cloud-ownership', 'is not the one that this run was planned for');
    await expect(drain(session, 'security-groups')).rejects.toMatchObject(refusal);
    await expect(session.discover('cluster', [planned])).rejects.toMatchObject(refusal);
    await expect(session.remove('cluster', [planned])).rejects.toMatchObject(refusal);
    await expect(openEks(first.scope)).rejects.toMatchObject(refusal);
    // This is the scope of a run that was planned while no cluster had the name.
    await expect(openEks({ name: 'again', region: site.region })).rejects.toMatchObject(refusal);
    expect(cloud.proxy.calls.filter(isChange)).toEqual([]);
    expect(await site.standing([...second.ids, group])).toEqual([...second.ids, group]);
  });

  it('refuses to sweep for a cluster that EKS does not know while an instance has its tag', async () => {
    const scope = { name: 'kops', region: site.region };
    await site.instance(owned('kops-2'));
    const session = await openEks(scope);
    const instance = await site.instance({ KubernetesCluster: 'kops' });

    await expect(openEks(scope)).rejects.toMatchObject(blocked('cloud-ownership', instance));
    await expect(session.discover('instances', [])).rejects.toMatchObject(blocked('cloud-ownership', instance));
    const identity = {
      arn: `arn:aws:eks:${site.region}:123456789012:cluster/kops`,
      createdAt: '2026-01-01T00:00:00.000Z',
      roleArns: [],
    };
    const afterCancelledRun = openEks({ ...scope, identity, wasGone: true });
    await expect(afterCancelledRun).rejects.toMatchObject(blocked('cloud-ownership', instance));
    const allowed = await openEks({ ...scope, allowRunningInstances: true });
    expect(idsOf(await allowed.discover('instances', []))).toEqual([instance]);
  });

  it('refuses credentials for another account, and deletes no node once deletion protection is on', async () => {
    const { scope } = await site.cluster('precious');
    const profile = await site.fargateProfile('precious', 'pods');
    const arn = scope.identity.arn.replace(/:\d{12}:/, ':210987654321:');
    await expect(openEks({ ...scope, identity: { ...scope.identity, arn } })).rejects.toMatchObject(
      blocked('cloud-account', '210987654321'),
    );

    const session = await openEks(scope);
    cloud.proxy.gaps.eks.changeCluster('precious', { deletionProtection: true });
    for (const stage of ['fargate-profiles', 'cluster']) {
      await expect(drain(session, stage)).rejects.toMatchObject(blocked('cloud-dependency', 'deletion protection'));
    }
    expect(cloud.proxy.calls.filter(isChange)).toEqual([]);
    expect(await site.standing([profile])).toEqual([profile]);
  });

  it("gives EKS's reason when it fails to delete a node group", async () => {
    const { scope } = await site.cluster('stuck');
    const nodeRole = scope.identity.roleArns[0];
    await site.admin.eks.createNodegroup({
      clusterName: 'stuck',
      nodegroupName: 'a',
      nodeRole,
      subnets: [site.subnetId],
    });
    cloud.proxy.intercept('eks:DescribeNodegroup', async (call, next) => {
      const { nodegroup } = JSON.parse((await next(call)).body);
      const health = { issues: [{ message: 'It has a dependent object', resourceIds: ['sg-1'] }] };
      return { status: 200, body: JSON.stringify({ nodegroup: { ...nodegroup, status: 'DELETE_FAILED', health } }) };
    });
    const { held } = await drain(await openEks(scope), 'node-groups', 0);
    expect(held).toEqual([expect.stringContaining('DELETE_FAILED: It has a dependent object sg-1')]);
  });

  it('names what holds a load balancer or a security group, and changes neither', async () => {
    const tags = { 'elbv2.k8s.aws/cluster': 'held' };
    const balancer = await site.balancer(tags);
    cloud.proxy.gaps.protectedBalancers.add(balancer.id);
    const group = await site.group(tags);
    const database = await site.interface({}, 'RDSNetworkInterface', group);
    const session = await openEks({ name: 'held', region: site.region });

    expect((await drain(session, 'load-balancers', 0)).held).toEqual([
      expect.stringContaining('OperationNotPermitted'),
    ]);
    expect((await drain(session, 'security-groups', 0)).held).toEqual([
      `ec2:security-group ${group} is held by network interface ${database} (RDSNetworkInterface) (DependencyViolation)`,
    ]);
  });

  it('plans a volume that AWS deletes with its instance, and refuses if that volume must stay', async () => {
    const instance = await site.instance(owned('root'));
    const Filters = [{ Name: 'attachment.instance-id', Values: [instance] }];
    const [{ VolumeId: id }] = (await site.admin.ec2.describeVolumes({ Filters })).Volumes;
    const volumes = [{ id, object: 'PersistentVolume data', staysBecause: 'its reclaim policy is Retain' }];
    const scope = { name: 'root', region: site.region, allowRunningInstances: true };
    await site.tag(id, { 'alpha.eksctl.io/cluster-name': 'root' });
    expect(await (await openEks(scope)).discover('volumes', [])).toMatchObject([
      { id, data: true, evidence: expect.stringContaining(`AWS deletes it with instance ${instance}`) },
    ]);

    const session = await openEks({ ...scope, recorded: { ...NOTHING_RECORDED, volumes } });
    await expect(session.discover('volumes', [])).rejects.toMatchObject(blocked('cloud-dependency', instance));
  });

  it('blocks at any denied read but that of the tagging API, which it reports', async () => {
    const session = await openEks({ name: 'denied', region: site.region });
    cloud.proxy.deny(/^(ec2:DescribeVolumes|tag:GetResources)$/);
    await expect(session.discover('volumes', [])).rejects.toMatchObject(blocked('permission', 'ec2:DescribeVolumes'));
    expect((await session.leftovers([])).unchecked).toEqual([expect.stringContaining('AWS denied tag:GetResources')]);
  });
}
