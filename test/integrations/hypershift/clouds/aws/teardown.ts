import { expect, it } from 'vitest';
import { stagesOf } from '../../../../../src/integrations/hypershift/clouds/aws/stages.ts';
import { ACCOUNT } from '../../../../support/aws/cloud.ts';
import { isChange } from '../../../../support/aws/fault-proxy.ts';
import { buildFootprint } from '../../../../support/aws/footprint.ts';
import { cloud, idsOf, open, scopeOf } from '../../../../support/aws/harness.ts';
import { shortPages } from '../../../../support/aws/paging.ts';
import * as parts from '../../../../support/aws/parts.ts';
import { standing } from '../../../../support/aws/standing.ts';
import { isBeyondStockRole } from '../../../../support/aws/stock-role.ts';
import { discoverAll, reasonsToStay, runCleanup, survivorIds } from '../../../../support/run-cleanup.ts';

export function teardownTests() {
  it('removes a full footprint through pages of one, spares a longer ID, and finds nothing on a rerun', async () => {
    const { admin, proxy } = cloud;
    const neighbour = await buildFootprint(cloud, 'demo-2');
    const demo = await buildFootprint(cloud, 'demo');
    const session = await open(demo.scope);
    expect(session.account).toBe(ACCOUNT);

    proxy.shortenPages(1);
    const planned = await discoverAll(session);
    expect(proxy.calls.filter(isChange)).toEqual([]);
    expect(idsOf(planned)).toEqual(expect.arrayContaining(demo.ids));
    // moto shows the interface of a NAT gateway as loose.
    expect(idsOf(planned).filter((id) => !demo.ids.includes(id) && !id.startsWith('eni-'))).toEqual([]);
    expect(planned.flatMap(({ type, data }) => (data ? type : [])).sort()).toEqual(['ec2:volume', 's3:bucket']);
    expect(planned.find(({ id }) => id === demo.subnetIds[0]).evidence).toBe(
      `in ${demo.vpcId}, which has tag kubernetes.io/cluster/demo=owned`,
    );

    proxy.throttle('ec2:DeleteRouteTable', 1);
    proxy.throttle('route53:ListHostedZonesByName', 1);
    proxy.fail('ec2:DeleteVpc', 'DependencyViolation', 1);
    proxy.fail('iam:DeleteRole', 'DeleteConflict', 2, 409);
    proxy.fail('s3:DeleteBucket', 'InternalError', 1, 500);
    expect(await runCleanup(session)).toMatchObject({ remaining: [], held: [] });
    expect(await standing(admin, [...demo.ids, ...neighbour.ids])).toEqual(neighbour.ids);
    const laterPages = proxy.calls.filter(({ params }) => /=page-|(^|&)name=[ao]/.test(params.toString()));
    expect(laterPages.map(({ action }) => action)).toEqual(
      expect.arrayContaining([
        'ec2:DescribeSecurityGroups',
        'elasticloadbalancing:DescribeTargetGroups',
        'iam:ListAttachedRolePolicies',
        'route53:ListHostedZonesByVPC',
        'route53:ListResourceRecordSets',
      ]),
    );
    expect([...proxy.gaps.connections.values()]).toEqual(['vpce-consumer-of-demo-2']);

    proxy.reset();
    expect(await discoverAll(await open(demo.scope))).toEqual([]);
    expect(await survivorIds(session, planned)).toEqual([]);
  });

  it('still sees every type of resource once it has lost its evidence', async () => {
    const { admin, proxy } = cloud;
    const { scope } = await buildFootprint(cloud, 'gift');
    await parts.createSnapshot(admin, await parts.createVolume(admin), 'gift');
    const share = (await admin.ram.createResourceShare({ name: 'gift' })).resourceShare.resourceShareArn;
    proxy.gaps.shareTags.set(share, [{ key: 'kubernetes.io/cluster/gift', value: 'owned' }]);
    const profile = cloud.file('gift', '[default]\naws_access_key_id=gift\naws_secret_access_key=dummy\n');
    const session = await open(scope, { files: { 'vpc-owner-aws-creds': profile } });
    const planned = await discoverAll(session);
    const types = stagesOf(scope).flatMap(({ kinds }) => kinds.map(({ type }) => type));
    expect(new Set(planned.map(({ type }) => type))).toEqual(new Set(types));

    const Resources = planned.flatMap(({ type, id }) => (type.startsWith('ec2:') ? id : []));
    await admin.ec2.deleteTags({ Resources, Tags: parts.ownedBy('gift') });
    proxy.gaps.shareTags.delete(share);
    const Tags = [{ Key: 'kubernetes.io/cluster/gift', Value: 'shared' }];
    for (const { type, id } of planned) {
      const name = id.split('/').at(-1);
      if (type === 's3:bucket') await admin.s3.putBucketTagging({ Bucket: id, Tagging: { TagSet: Tags } });
      if (type === 'iam:role') await admin.iam.tagRole({ RoleName: name, Tags });
      if (type === 'iam:instance-profile') await admin.iam.tagInstanceProfile({ InstanceProfileName: name, Tags });
      if (type === 'iam:oidc-provider')
        await admin.iam.tagOpenIDConnectProvider({ OpenIDConnectProviderArn: id, Tags });
      if (type === 'route53:hosted-zone')
        await admin.route53.changeTagsForResource({ ResourceType: 'hostedzone', ResourceId: id, AddTags: Tags });
      if (type === 'elb:load-balancer') await admin.elb.addTags({ LoadBalancerNames: [id], Tags });
      if (type.startsWith('elbv2:')) await admin.elbv2.addTags({ ResourceArns: [id], Tags });
    }
    expect(await discoverAll(session, planned)).toEqual([]);
    expect(await survivorIds(session, planned)).toEqual(idsOf(planned));
  });

  it('stops when credentials expire in mid-run, and finishes with fresh ones', async () => {
    const { admin, proxy } = cloud;
    const lapsed = await buildFootprint(cloud, 'lapsed');
    const pause = proxy.pauseAt('ec2:DeleteSecurityGroup', { applied: true });
    const stopped = runCleanup(await open(lapsed.scope));
    await pause.reached;
    proxy.expire(cloud.env.AWS_ACCESS_KEY_ID);
    pause.release();
    await expect(stopped).rejects.toMatchObject({ blockers: [{ cause: 'credentials' }] });
    expect(await standing(admin, lapsed.ids)).toContain(lapsed.vpcId);

    const fresh = await open(lapsed.scope, { env: { ...cloud.env, AWS_ACCESS_KEY_ID: 'fresh' } });
    expect((await runCleanup(fresh)).remaining).toEqual([]);
    expect(await standing(admin, lapsed.ids)).toEqual([]);
  });

  it('keeps and lists volumes and snapshots, unless it is told to delete them', async () => {
    const { admin } = cloud;
    const volume = await parts.createVolume(admin, 'keep');
    const storage = [volume, await parts.createSnapshot(admin, volume, 'keep')];
    const session = await open(scopeOf('keep'));
    expect((await runCleanup(session)).planned).toEqual([]);
    const reason = expect.stringContaining('--delete-volumes');
    expect(await reasonsToStay(session)).toEqual({ [storage[0]]: reason, [storage[1]]: reason });

    await runCleanup(await open(scopeOf('keep', { deleteVolumes: true })));
    expect(await standing(admin, storage)).toEqual([]);
  });

  it('keeps storage with the keep tag whatever it is told, and refuses if an instance would take it along', async () => {
    const { admin } = cloud;
    const mark = (Value, ...Resources) =>
      admin.ec2.createTags({ Resources, Tags: [...parts.ownedBy('marked'), { Key: 'winddown.dev/keep', Value }] });
    const [volume, released] = [await parts.createVolume(admin, 'marked'), await parts.createVolume(admin, 'marked')];
    const snapshot = await parts.createSnapshot(admin, volume, 'marked');
    await Promise.all([mark('', volume, snapshot), mark('false', released)]);
    const session = await open(scopeOf('marked', { deleteVolumes: true }));
    expect(idsOf(await session.discover('volumes', []))).toEqual([released]);

    const node = await parts.createInstance(
      admin,
      await parts.createSubnet(admin, await parts.createVpc(admin)),
      'marked',
    );
    const { Volumes } = await admin.ec2.describeVolumes({
      Filters: [{ Name: 'attachment.instance-id', Values: [node] }],
    });
    await mark('true', Volumes[0].VolumeId);
    await expect(session.discover('volumes', [])).rejects.toThrow(`AWS would delete it with instance ${node}`);
  });

  it("keeps a volume that a stranger's instance uses, and shows one that goes with the cluster's instance", async () => {
    const { admin } = cloud;
    const SubnetId = await parts.createSubnet(admin, await parts.createVpc(admin));
    const [stranger, moved] = [await parts.createInstance(admin, SubnetId), await parts.createVolume(admin, 'moved')];
    await admin.ec2.attachVolume({ InstanceId: stranger, VolumeId: moved, Device: '/dev/sdf' });
    const node = await parts.createInstance(admin, SubnetId, 'moved');
    const { Volumes } = await admin.ec2.describeVolumes({
      Filters: [{ Name: 'attachment.instance-id', Values: [node] }],
    });
    const root = Volumes[0].VolumeId;
    await admin.ec2.createTags({ Resources: [root], Tags: parts.ownedBy('moved') });

    expect(idsOf(await (await open(scopeOf('moved'))).discover('volumes', []))).toEqual([root]);
    const session = await open(scopeOf('moved', { deleteVolumes: true }));
    await runCleanup(session);
    expect(await standing(admin, [moved, root, node])).toEqual([moved]);
    expect(await reasonsToStay(session)).toEqual({ [moved]: expect.stringContaining(stranger) });
  });

  it('lists tagged resources that no stage removes, and goes on if they cannot be listed', async () => {
    const { admin, proxy } = cloud;
    await parts.createInstance(admin, await parts.createSubnet(admin, await parts.createVpc(admin, 'rest')), 'rest');
    const { LaunchTemplate } = await admin.ec2.createLaunchTemplate({
      LaunchTemplateName: 'rest',
      LaunchTemplateData: { InstanceType: 't3.micro' },
    });
    await admin.ec2.createTags({ Resources: [LaunchTemplate.LaunchTemplateId], Tags: parts.ownedBy('rest') });
    const session = await open(scopeOf('rest'));
    const { planned } = await runCleanup(session);
    expect(await session.leftovers(planned)).toMatchObject({
      resources: [{ type: 'ec2:launch-template', id: expect.stringContaining(LaunchTemplate.LaunchTemplateId) }],
      unchecked: [],
    });
    proxy.fail('tag:GetResources', 'InvalidParameterException');
    expect((await session.leftovers(planned)).unchecked).toEqual([expect.stringContaining('tag:GetResources failed')]);
  });

  it("does what HyperShift's standard role allows, and names what it could not check", async () => {
    const { admin, proxy } = cloud;
    const neighbour = await buildFootprint(cloud, 'stock-2');
    const { scope, ids } = await buildFootprint(cloud, 'stock');
    // HyperShift leaves no loose interfaces, and AWS removes those of a NAT gateway, which moto does not.
    const { NetworkInterfaces } = await admin.ec2.describeNetworkInterfaces({});
    for (const { NetworkInterfaceId, SubnetId, Attachment } of NetworkInterfaces) {
      if (ids.includes(SubnetId) && !Attachment?.InstanceId)
        await admin.ec2.deleteNetworkInterface({ NetworkInterfaceId });
    }
    const [volume, bucket] = [ids.find((id) => id.startsWith('vol-')), ids.find((id) => id.startsWith('stock-image'))];
    const named = await parts.createBucket(admin, 'stock-image-registry-unversioned', 'stock');
    await admin.s3.putObject({ Bucket: named, Key: 'layer', Body: 'data' });
    proxy.deny(isBeyondStockRole);

    const session = await open({ ...scope, deleteVolumes: undefined, alsoDelete: [named] });
    const { planned, remaining, held } = await runCleanup(session, { patienceMs: 5000 });
    expect([remaining, held]).toEqual([[], []]);
    expect(await standing(admin, [...ids, named, ...neighbour.ids])).toEqual([volume, bucket, ...neighbour.ids]);
    expect(await survivorIds(session, planned)).toEqual([]);
    const { resources, unchecked } = await session.leftovers(planned);
    expect(idsOf(resources)).toEqual([bucket]);
    expect(unchecked.map((sentence) => /\w+:\w+/.exec(sentence)[0])).toEqual(
      expect.arrayContaining([
        ...['ec2:DescribeNetworkInterfaces', 'ec2:DescribeSnapshots', 'ec2:DescribeVolumes', 'tag:GetResources'],
        ...['elasticloadbalancing:DescribeTags', 'iam:GetOpenIDConnectProvider', 'route53:GetHostedZone'],
        ...['route53:ListTagsForResource', 's3:GetBucketTagging'],
      ]),
    );
  });

  it('leaves IAM alone when it is preserved', async () => {
    const role = await parts.createRole(cloud.admin, 'preserve-shared-role');
    expect(idsOf(await discoverAll(await open(scopeOf('preserve'))))).toEqual([role]);
    cloud.proxy.deny(/^iam:/);
    expect(await discoverAll(await open(scopeOf('preserve', { preserveIam: true })))).toEqual([]);
  });

  it("removes a shared VPC, its share, zones and roles with the owner's credentials", async () => {
    const owner = await cloud.account('210987654321');
    const vpc = await parts.createVpc(owner, 'shared');
    const share = async (infraId) => {
      const arn = (await owner.ram.createResourceShare({ name: infraId })).resourceShare.resourceShareArn;
      cloud.proxy.gaps.shareTags.set(arn, [{ key: `kubernetes.io/cluster/${infraId}`, value: 'owned' }]);
      return arn;
    };
    const otherShare = await share('shared-2');
    const inOwner = [
      vpc,
      await share('shared'),
      await parts.createSubnet(owner, vpc),
      await parts.createGroup(owner, vpc),
      await parts.createZone(owner, 'shared.hypershift.local', vpc),
      await parts.createRole(owner, 'shared-shared-vpc-route53'),
      await parts.createRole(owner, 'shared-shared-vpc-endpoint'),
    ];
    const role = await parts.createRole(cloud.admin, 'shared-node-pool');
    const wildcard = '*.apps.shared.shared.test';
    const record = await parts.createRecord(cloud.admin, await parts.createZone(cloud.admin, 'shared.test'), wildcard);
    const files = { 'vpc-owner-aws-creds': owner.credentialsFile };
    const session = await open(scopeOf('shared', { alsoDelete: [wildcard] }), { files });
    expect(session.account).toBe(`${ACCOUNT} (VPC owner 210987654321)`);

    cloud.proxy.intercept('ram:GetResourceShares', shortPages(1));
    expect(idsOf((await runCleanup(session)).planned)).toEqual([...inOwner, role, record].sort());
    expect(await standing(owner, [...inOwner, otherShare])).toEqual([otherShare]);

    const moved = [
      await parts.createRole(cloud.admin, 'shared-shared-vpc-route53'),
      await parts.createZone(cloud.admin, 'shared.hypershift.local', vpc, 'shared'),
    ];
    const inCluster = await open(scopeOf('shared', { privateZonesInClusterAccount: true }), { files });
    expect(idsOf(await discoverAll(inCluster))).toEqual(moved.sort());
  });
}
