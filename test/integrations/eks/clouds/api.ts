import { beforeAll, expect, it } from 'vitest';
import { EksSite, owned } from '../../../support/aws/eks-parts.ts';
import { isChange } from '../../../support/aws/fault-proxy.ts';
import { cloud, idsOf } from '../../../support/aws/harness.ts';
import { drain, NOTHING_RECORDED, openEks } from './helpers.ts';

export function apiTests() {
  let site: EksSite;
  beforeAll(async () => {
    site = await EksSite.create(cloud, 'eu-north-1');
  });
  const sweepOf = (name: string, more = {}) => openEks({ name, region: site.region, ...more });

  it('starts every search at the first page', async () => {
    const ids = [await site.volume({}), await site.volume({}), await site.volume({})].sort();
    const volumes = ids.map((id) => ({ id, object: 'PersistentVolume data' }));
    cloud.proxy.shortenPages(2);
    const session = await sweepOf('pages', { recorded: { ...NOTHING_RECORDED, volumes } });
    expect(idsOf(await session.discover('volumes', []))).toEqual(ids);
    expect(idsOf(await session.discover('volumes', []))).toEqual(ids);
  });

  it('sees an instance that EKS Auto Mode hides, and waits for EKS to delete it', async () => {
    const instance = await site.instance({ 'eks:eks-cluster-name': 'auto' });
    const operator = '<operator><managed>true</managed><principal>eks.amazonaws.com</principal></operator>';
    cloud.proxy.intercept('ec2:DescribeInstances', async (call, next) => {
      if (call.params.get('IncludeManagedResources') !== 'true') return { status: 200, body: '<Response/>' };
      const answer = await next(call);
      return { ...answer, body: answer.body.replace('</instanceId>', `$&${operator}`) };
    });
    cloud.proxy.deny('ec2:TerminateInstances');
    const { held } = await drain(await sweepOf('auto', { allowRunningInstances: true }), 'instances', 0);
    expect(held).toEqual([`ec2:instance ${instance} can be deleted only by eks.amazonaws.com, which manages it`]);
    const termination = cloud.proxy.calls.find(isChange);
    expect([...termination.params.keys()]).not.toContain('IncludeManagedResources');
  });

  it('does not take the AuthFailure of an interface that a service still holds for bad credentials', async () => {
    await site.interface(owned('lent'), 'fixture');
    cloud.proxy.fail('ec2:DeleteNetworkInterface', 'AuthFailure', 1);
    expect(await drain(await sweepOf('lent'), 'security-groups')).toMatchObject({ remaining: [], progressed: true });
  });

  it('spares a later key pair with the name of a planned one', async () => {
    const { ec2 } = site.admin;
    const id = await site.keyPair(owned('keys'));
    const session = await sweepOf('keys');
    const planned = await session.discover('launch-templates', []);
    expect(idsOf(planned)).toEqual([id]);
    const KeyName = planned[0].detail.name;
    await ec2.deleteKeyPair({ KeyName });
    const { KeyPairId } = await ec2.createKeyPair({ KeyName, KeyType: 'ed25519' });
    expect(await session.remove('launch-templates', planned)).toEqual([]);
    expect(await site.standing([KeyPairId])).toEqual([KeyPairId]);
  });

  it('finds a certificate under one of the roots that ACM leaves out by default', async () => {
    const certificate = await site.certificate({ 'elbv2.k8s.aws/cluster': 'roots' });
    cloud.proxy.intercept('acm:ListCertificates', async (call, next) => {
      const { RootHierarchyTypes = [], ...rest } = JSON.parse(call.body.toString());
      if (!RootHierarchyTypes.includes('N2_AMAZON_MANAGED')) return { status: 200, body: '{}' };
      return next({ ...call, body: Buffer.from(JSON.stringify(rest)) });
    });
    expect(idsOf(await (await sweepOf('roots')).discover('certificates', []))).toEqual([certificate]);
  });

  it('does not take a deleted certificate that ACM still lists for a survivor', async () => {
    const CertificateArn = await site.certificate({ 'elbv2.k8s.aws/cluster': 'lagging' });
    const session = await sweepOf('lagging');
    const planned = await session.discover('certificates', []);
    expect(idsOf(await session.survivors('certificates', planned, planned))).toEqual([CertificateArn]);
    await site.admin.acm.deleteCertificate({ CertificateArn });
    const body = JSON.stringify({ CertificateSummaryList: [{ CertificateArn }] });
    cloud.proxy.intercept('acm:ListCertificates', async () => ({ status: 200, body }));
    expect(await session.survivors('certificates', planned, planned)).toEqual([]);
  });

  it('refuses a cluster that is only registered with EKS', async () => {
    const { scope } = await site.cluster('outside', { connectorConfig: { provider: 'EC2' } });
    await expect(openEks(scope)).rejects.toThrow('only registered through the EKS Connector');
  });

  it('goes on in a region that offers no capabilities, and says so', async () => {
    const session = await openEks((await site.cluster('plain')).scope);
    cloud.proxy.fail('eks:ListCapabilities', 'AccessDeniedException', Infinity, 403);
    expect(await session.discover('capabilities', [])).toEqual([]);
    cloud.proxy.intercept('tag:GetResources', async () => ({ status: 200, body: '{}' }));
    expect((await session.leftovers([])).unchecked).toEqual([expect.stringContaining('eks:ListCapabilities')]);
  });
}
