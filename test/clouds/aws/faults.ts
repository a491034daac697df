import { expect, it } from 'vitest';
import { createAws } from '../../../src/integrations/hypershift/clouds/aws/index.ts';
import { isChange } from '../../support/aws/fault-proxy.ts';
import { cloud, idsOf, open, scopeOf } from '../../support/aws/harness.ts';
import * as parts from '../../support/aws/parts.ts';
import { unsuccessful } from '../../support/aws/wire.ts';

async function look(infraId, stage, access = {}) {
  const session = await open(scopeOf(infraId), access);
  const discover = () => session.discover(stage, []);
  const resources = await discover();
  return { discover, remove: () => session.remove(stage, resources) };
}

const denied = (action) => ({ blockers: [{ cause: 'permission', message: expect.stringContaining(action) }] });

export function faultTests() {
  it('blocks at the first denial, names the action, and lets the other resources go', async () => {
    const { admin, proxy } = cloud;
    const kept = await parts.createRole(admin, 'deny-karpenter');
    await parts.createRole(admin, 'deny-node-pool');
    const roles = await look('deny', 'roles');
    const isDenied = ({ action, params }) => action === 'iam:DeleteRole' && params.get('RoleName') === 'deny-karpenter';
    proxy.deny(isDenied);
    await expect(roles.remove()).rejects.toMatchObject(denied('iam:DeleteRole'));
    expect(proxy.calls.filter(isDenied)).toHaveLength(1);
    expect(idsOf(await roles.discover())).toEqual([kept]);
  });

  it.each([
    ['ec2:DescribeVpcs', 'subnets', 'ec2:DescribeVpcs'],
    ['iam:GetRole', 'roles', 'iam:GetRole'],
    ['s3:ListBuckets', 'buckets', 's3:ListAllMyBuckets'],
  ])('does not take a denied %s for an empty list', async (action, stage, permission) => {
    cloud.proxy.deny(action);
    await expect(look('unread', stage)).rejects.toMatchObject(denied(permission));
  });

  it('counts what has vanished since the look as done', async () => {
    await parts.createVpc(cloud.admin, 'twice');
    await parts.createBucket(cloud.admin, 'twice-image-registry-a', 'twice');
    await parts.createRole(cloud.admin, 'twice-node-pool');
    for (const stage of ['vpcs', 'buckets', 'roles']) {
      const { discover, remove } = await look('twice', stage);
      expect(await discover()).toHaveLength(1);
      expect([await remove(), await remove(), await discover()]).toEqual([[], [], []]);
    }
  });

  it('reads the failures inside a successful batch answer', async () => {
    const { admin, proxy } = cloud;
    const VpcId = await parts.createVpc(admin, 'batch');
    await admin.ec2.createVpcEndpoint({ VpcId, ServiceName: 'com.amazonaws.us-east-1.s3', VpcEndpointType: 'Gateway' });
    proxy.intercept('ec2:DeleteVpcEndpoints', async () => unsuccessful('InvalidState'));
    expect(await (await look('batch', 'endpoints')).remove()).toEqual([expect.stringContaining('InvalidState')]);

    const Bucket = await parts.createBucket(admin, 'batch-image-registry-a', 'batch');
    await admin.s3.putObject({ Bucket, Key: 'locked', Body: 'data' });
    const body = '<DeleteResult><Error><Key>locked</Key><Code>AccessDenied</Code></Error></DeleteResult>';
    proxy.intercept('s3:DeleteObjects', async () => ({ status: 200, body }));
    await expect((await look('batch', 'buckets')).remove()).rejects.toMatchObject(denied('s3:DeleteObjectVersion'));
  });

  it('keeps listing a NAT gateway that is being deleted, without asking again', async () => {
    const { admin, proxy } = cloud;
    const SubnetId = await parts.createSubnet(admin, await parts.createVpc(admin, 'slow'));
    await admin.ec2.createNatGateway({ SubnetId, ConnectivityType: 'private' });
    proxy.intercept('ec2:DescribeNatGateways', async (call, next) => {
      const answer = await next(call);
      return { ...answer, body: answer.body.replace('<state>available', '<state>deleting') };
    });
    expect(await (await look('slow', 'nat-gateways')).remove()).toEqual([
      expect.stringContaining('still being deleted'),
    ]);
    expect(proxy.calls.filter(isChange)).toEqual([]);
  });

  it("revokes the default group's references, and names another cluster's instead of editing it", async () => {
    const { admin } = cloud;
    const vpc = await parts.createVpc(admin, 'refs');
    const { SecurityGroups } = await admin.ec2.describeSecurityGroups({ Filters: [{ Name: 'vpc-id', Values: [vpc] }] });
    const [free, held, theirs] = await Promise.all(['', '', 'refs-2'].map((id) => parts.createGroup(admin, vpc, id)));
    const refer = (GroupId, peer) =>
      admin.ec2.authorizeSecurityGroupIngress({
        GroupId,
        IpPermissions: [{ IpProtocol: 'tcp', FromPort: 1, ToPort: 1, UserIdGroupPairs: [{ GroupId: peer }] }],
      });
    await refer(SecurityGroups[0].GroupId, free);
    await refer(theirs, held);
    const groups = await look('refs', 'subnets');
    expect(await groups.remove()).toEqual([
      expect.stringContaining(`${held} is held by a rule of security group ${theirs}`),
    ]);
    expect(idsOf(await groups.discover())).toEqual([held]);
  });

  it('tries again when EC2 answers AuthFailure for an address that is still in use', async () => {
    await cloud.admin.ec2.allocateAddress({ Domain: 'vpc', ...parts.tagged('elastic-ip', 'address') });
    cloud.proxy.fail('ec2:ReleaseAddress', 'AuthFailure', 1);
    const { discover, remove } = await look('address', 'addresses');
    expect(await remove()).toEqual([expect.stringContaining('AuthFailure')]);
    expect([await remove(), await discover()]).toEqual([[], []]);
  });

  it('names the border group of an address in a Local Zone', async () => {
    const { admin, proxy } = cloud;
    await admin.ec2.allocateAddress({ Domain: 'vpc', ...parts.tagged('elastic-ip', 'local') });
    const zone = 'us-east-1-bos-1';
    proxy.intercept('ec2:DescribeAddresses', async (call, next) => {
      const answer = await next(call);
      const body = answer.body
        .replace(/<networkBorderGroup>.*?<\/networkBorderGroup>/, '')
        .replace('</allocationId>', `$&<networkBorderGroup>${zone}</networkBorderGroup>`);
      return { ...answer, body };
    });
    proxy.fail(
      ({ action, params }) => action === 'ec2:ReleaseAddress' && params.get('NetworkBorderGroup') !== zone,
      'InvalidAddress.NotFound',
    );
    const { discover, remove } = await look('local', 'addresses');
    expect([await remove(), await discover()]).toEqual([[], []]);
  });

  it.each([1, 3])('keeps to %i calls in flight', async (concurrency) => {
    cloud.proxy.delay(20);
    await look('cap', 'roles', { provider: createAws({ concurrency }) });
    expect(cloud.proxy.peakInFlight).toBe(concurrency);
  });

  it('sends nothing more once it is cancelled', async () => {
    const role = await parts.createRole(cloud.admin, 'cancel-node-pool');
    const cancel = new AbortController();
    const roles = await look('cancel', 'roles', { signal: cancel.signal });
    const pause = cloud.proxy.pauseAt('iam:ListRolePolicies');
    const removal = roles.remove();
    await pause.reached;
    cancel.abort(new Error('cancelled'));
    pause.release();
    await expect(removal).rejects.toThrow('cancelled');
    expect(idsOf(await (await look('cancel', 'roles')).discover())).toEqual([role]);
  });
}
