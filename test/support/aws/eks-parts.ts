import { randomUUID } from 'node:crypto';
import { ACM } from '@aws-sdk/client-acm';
import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { EFS } from '@aws-sdk/client-efs';
import { EKS } from '@aws-sdk/client-eks';
import { describeCluster } from '../../../src/integrations/eks/cloud/describe.ts';
import type { EksScope } from '../../../src/integrations/eks/cloud/scope.ts';
import { ACCOUNT, type AwsCloud, REGION } from './cloud.ts';
import { createRecord, createVpc, POLICY } from './parts.ts';
import { standing } from './standing.ts';

type TagMap = Record<string, string>;

export const tagList = (tags: TagMap) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
export const owned = (name: string): TagMap => ({ [`kubernetes.io/cluster/${name}`]: 'owned' });

const tagSpecs = (ResourceType, tags: TagMap) =>
  Object.keys(tags).length > 0 ? { TagSpecifications: [{ ResourceType, Tags: tagList(tags) }] } : {};

export const trusting = (...providers: string[]) =>
  JSON.stringify({
    Version: '2012-10-17',
    Statement: providers.map((Federated) => ({
      Effect: 'Allow',
      Action: 'sts:AssumeRoleWithWebIdentity',
      Principal: { Federated },
    })),
  });

/** A VPC with one subnet, and the means to create in it what EKS and a cluster's controllers would. */
export class EksSite {
  readonly cloud: AwsCloud;
  readonly region: string;
  readonly admin;
  vpcId = '';
  subnetId = '';

  private constructor(cloud: AwsCloud, region: string) {
    this.cloud = cloud;
    this.region = region;
    const admin = cloud.inRegion(region);
    const { config } = admin;
    this.admin = {
      ...admin,
      acm: new ACM(config),
      autoScaling: new AutoScaling(config),
      efs: new EFS(config),
      eks: new EKS(config),
      logs: new CloudWatchLogs(config),
    };
  }

  static async create(cloud: AwsCloud, region = REGION): Promise<EksSite> {
    const site = new EksSite(cloud, region);
    site.vpcId = await createVpc(site.admin);
    const subnet = { VpcId: site.vpcId, CidrBlock: '10.0.0.0/20', AvailabilityZone: `${region}a` };
    site.subnetId = (await site.admin.ec2.createSubnet(subnet)).Subnet.SubnetId;
    return site;
  }

  async tag(id: string, tags: TagMap): Promise<string> {
    await this.admin.ec2.createTags({ Resources: [id], Tags: tagList(tags) });
    return id;
  }

  /**
   * A cluster with its security group and its control plane's interface. EKS deletes the interface with the cluster,
   * and also the group unless something else uses it. `fields` are as for `changeCluster`.
   */
  async cluster(name: string, fields = {}, roleArn = `arn:aws:iam::${ACCOUNT}:role/${name}-cluster`) {
    const { cloud, region, vpcId, subnetId } = this;
    const { ec2, eks } = this.admin;
    const GroupName = `eks-cluster-sg-${name}-${randomUUID().slice(0, 8)}`;
    const group = await this.group({ ...owned(name), 'aws:eks:cluster-name': name }, { GroupName });
    const controlPlane = await this.interface({}, `Amazon EKS ${name}`, group);
    await eks.createCluster({ name, roleArn, resourcesVpcConfig: { subnetIds: [subnetId] } });
    const resourcesVpcConfig = { vpcId, subnetIds: [subnetId], clusterSecurityGroupId: group };
    cloud.proxy.gaps.eks.changeCluster(name, { resourcesVpcConfig, ...fields }, region);
    cloud.proxy.gaps.eks.afterDeletion(region, `/clusters/${name}`, async () => {
      await ec2.deleteNetworkInterface({ NetworkInterfaceId: controlPlane });
      const where = (Name: string) => ({ Filters: [{ Name, Values: [group] }] });
      const { NetworkInterfaces } = await ec2.describeNetworkInterfaces(where('group-id'));
      const { SecurityGroups } = await ec2.describeSecurityGroups(where('ip-permission.group-id'));
      if (NetworkInterfaces.length + SecurityGroups.length === 0) await ec2.deleteSecurityGroup({ GroupId: group });
    });
    const access = { env: cloud.env, files: {}, readSecret: async () => undefined };
    const { identity } = await describeCluster({ name, region }, access, new AbortController().signal);
    const scope: EksScope = { name, region, identity };
    return { scope, group, ids: [identity.arn, group, controlPlane] };
  }

  /** A managed node group. Returns its ARN, its Auto Scaling group, that group's template and its instance. */
  async nodeGroup(clusterName: string, nodegroupName: string, nodeRole = `arn:aws:iam::${ACCOUNT}:role/nodes`) {
    const { eks, ec2, autoScaling } = this.admin;
    const { nodegroup } = await eks.createNodegroup({ clusterName, nodegroupName, nodeRole, subnets: [this.subnetId] });
    const tags = { 'eks:cluster-name': clusterName, 'eks:nodegroup-name': nodegroupName };
    const { name, template, instance } = await this.scalingGroup({ ...owned(clusterName), ...tags }, tags);
    this.cloud.proxy.gaps.eks.afterDeletion(
      this.region,
      `/clusters/${clusterName}/node-groups/${nodegroupName}`,
      async () => {
        const interfaces = await this.#interfacesOf(instance);
        await autoScaling.deleteAutoScalingGroup({ AutoScalingGroupName: name, ForceDelete: true });
        await this.#deleteInterfaces(interfaces);
        await ec2.deleteLaunchTemplate({ LaunchTemplateId: template });
      },
    );
    return [nodegroup.nodegroupArn, name, template, instance];
  }

  async fargateProfile(clusterName: string, fargateProfileName: string): Promise<string> {
    const podExecutionRoleArn = `arn:aws:iam::${ACCOUNT}:role/pods`;
    const input = { clusterName, fargateProfileName, podExecutionRoleArn, selectors: [{ namespace: 'default' }] };
    return (await this.admin.eks.createFargateProfile(input)).fargateProfile.fargateProfileArn;
  }

  /** An Auto Scaling group with one instance, which gets the group's tags. */
  async scalingGroup(tags: TagMap, templateTags: TagMap = {}) {
    const { autoScaling } = this.admin;
    const name = `nodes-${randomUUID().slice(0, 8)}`;
    const template = await this.template(templateTags);
    await autoScaling.createAutoScalingGroup({
      AutoScalingGroupName: name,
      MinSize: 0,
      MaxSize: 1,
      DesiredCapacity: 1,
      VPCZoneIdentifier: this.subnetId,
      LaunchTemplate: { LaunchTemplateId: template, Version: '1' },
      Tags: tagList(tags).map((tag) => ({ ...tag, PropagateAtLaunch: true })),
    });
    const { AutoScalingGroups } = await autoScaling.describeAutoScalingGroups({ AutoScalingGroupNames: [name] });
    const instance: string = AutoScalingGroups[0].Instances[0].InstanceId;
    const interfaces = await this.#interfacesOf(instance);
    this.cloud.proxy.gaps.eks.afterDeletion(this.region, `/groups/${name}`, () => this.#deleteInterfaces(interfaces));
    return { name, template, instance };
  }

  async #interfacesOf(instance: string): Promise<string[]> {
    const Filters = [{ Name: 'attachment.instance-id', Values: [instance] }];
    const { NetworkInterfaces } = await this.admin.ec2.describeNetworkInterfaces({ Filters });
    return NetworkInterfaces.map(({ NetworkInterfaceId }) => NetworkInterfaceId);
  }

  async #deleteInterfaces(ids: string[]): Promise<void> {
    for (const NetworkInterfaceId of ids) await this.admin.ec2.deleteNetworkInterface({ NetworkInterfaceId });
  }

  async template(tags: TagMap): Promise<string> {
    const { LaunchTemplate } = await this.admin.ec2.createLaunchTemplate({
      LaunchTemplateName: randomUUID(),
      LaunchTemplateData: { ImageId: 'ami-12345678', InstanceType: 't3.micro' },
      ...tagSpecs('launch-template', tags),
    });
    return LaunchTemplate.LaunchTemplateId;
  }

  async instance(tags: TagMap, group?: string): Promise<string> {
    const input = { SubnetId: this.subnetId, ImageId: 'ami-12345678', MinCount: 1, MaxCount: 1 };
    const SecurityGroupIds = group && [group];
    const { Instances } = await this.admin.ec2.runInstances({
      ...input,
      SecurityGroupIds,
      ...tagSpecs('instance', tags),
    });
    return Instances[0].InstanceId;
  }

  async group(tags: TagMap, more = {}): Promise<string> {
    const input = { VpcId: this.vpcId, GroupName: randomUUID(), Description: 'fixture', ...more };
    return (await this.admin.ec2.createSecurityGroup({ ...input, ...tagSpecs('security-group', tags) })).GroupId;
  }

  /** A rule of `GroupId` that names `peer`. Returns the ID that a plan gives it. */
  async rule(GroupId: string, peer: string, direction = 'ingress'): Promise<string> {
    const { ec2 } = this.admin;
    const rule = { IpProtocol: 'tcp', FromPort: 443, ToPort: 443, UserIdGroupPairs: [{ GroupId: peer }] };
    const input = { GroupId, IpPermissions: [rule] };
    await (direction === 'ingress'
      ? ec2.authorizeSecurityGroupIngress(input)
      : ec2.authorizeSecurityGroupEgress(input));
    return `${GroupId}/${direction}/tcp:443-443/${peer}`;
  }

  async interface(tags: TagMap, Description: string, group?: string): Promise<string> {
    const input = { SubnetId: this.subnetId, Description, Groups: group && [group] };
    const created = await this.admin.ec2.createNetworkInterface({ ...input, ...tagSpecs('network-interface', tags) });
    return created.NetworkInterface.NetworkInterfaceId;
  }

  async volume(tags: TagMap): Promise<string> {
    const input = { AvailabilityZone: `${this.region}a`, Size: 1, ...tagSpecs('volume', tags) };
    return (await this.admin.ec2.createVolume(input)).VolumeId;
  }

  async snapshot(VolumeId: string, tags: TagMap): Promise<string> {
    return (await this.admin.ec2.createSnapshot({ VolumeId, ...tagSpecs('snapshot', tags) })).SnapshotId;
  }

  async keyPair(tags: TagMap): Promise<string> {
    const input = { KeyName: randomUUID(), KeyType: 'ed25519', ...tagSpecs('key-pair', tags) };
    return (await this.admin.ec2.createKeyPair(input)).KeyPairId;
  }

  async classicBalancer(tags: TagMap) {
    const id = `a${randomUUID().slice(0, 8)}`;
    const Listeners = [{ Protocol: 'tcp', LoadBalancerPort: 443, InstancePort: 443 }];
    const input = { LoadBalancerName: id, Listeners, Subnets: [this.subnetId], Tags: tagList(tags) };
    return { id, host: (await this.admin.elb.createLoadBalancer(input)).DNSName };
  }

  /** A network load balancer with a listener, and its target group. */
  async balancer(tags: TagMap) {
    const { elbv2 } = this.admin;
    const common = {
      Name: `k8s-${randomUUID().slice(0, 8)}`,
      ...(Object.keys(tags).length > 0 && { Tags: tagList(tags) }),
    };
    const { LoadBalancers } = await elbv2.createLoadBalancer({ ...common, Type: 'network', Subnets: [this.subnetId] });
    const [{ LoadBalancerArn, DNSName }] = LoadBalancers;
    const { TargetGroups } = await elbv2.createTargetGroup({
      ...common,
      VpcId: this.vpcId,
      Protocol: 'TCP',
      Port: 443,
    });
    const [{ TargetGroupArn }] = TargetGroups;
    const DefaultActions = [{ Type: 'forward', TargetGroupArn }];
    await elbv2.createListener({ LoadBalancerArn, Protocol: 'TCP', Port: 443, DefaultActions });
    return { id: LoadBalancerArn as string, host: DNSName as string, targetGroup: TargetGroupArn as string };
  }

  async certificate(tags: TagMap): Promise<string> {
    const input = { DomainName: `${randomUUID().slice(0, 8)}.example.test`, Tags: tagList(tags) };
    return (await this.admin.acm.requestCertificate(input)).CertificateArn;
  }

  async accessPoint(tags: TagMap = { 'efs.csi.aws.com/cluster': 'true' }): Promise<string> {
    const { efs } = this.admin;
    const { FileSystemId } = await efs.createFileSystem({});
    return (await efs.createAccessPoint({ FileSystemId, Tags: tagList(tags) })).AccessPointId;
  }

  async logGroup(cluster: string): Promise<string> {
    const logGroupName = `/aws/eks/${cluster}/cluster`;
    await this.admin.logs.createLogGroup({ logGroupName });
    return logGroupName;
  }

  async oidcProvider(Url: string, tags: TagMap = {}): Promise<string> {
    const input = { Url, ThumbprintList: ['0'.repeat(40)], Tags: tagList(tags) };
    return (await this.admin.iam.createOpenIDConnectProvider(input)).OpenIDConnectProviderArn;
  }

  async role(tags: TagMap, AssumeRolePolicyDocument = trusting('ec2.amazonaws.com')): Promise<string> {
    const input = { RoleName: randomUUID(), AssumeRolePolicyDocument, Tags: tagList(tags) };
    return (await this.admin.iam.createRole(input)).Role.Arn;
  }

  /** Gives a role a managed and an inline policy, which IAM requires to be removed first. */
  async withPolicies(role: string): Promise<string> {
    const { iam } = this.admin;
    const RoleName = role.split('/').at(-1);
    const { Policy } = await iam.createPolicy({ PolicyName: RoleName, PolicyDocument: POLICY });
    await iam.attachRolePolicy({ RoleName, PolicyArn: Policy.Arn });
    await iam.putRolePolicy({ RoleName, PolicyName: RoleName, PolicyDocument: POLICY });
    return role;
  }

  async instanceProfile(InstanceProfileName: string, Path: string, tags: TagMap, role?: string): Promise<string> {
    const { iam } = this.admin;
    const { InstanceProfile } = await iam.createInstanceProfile({ InstanceProfileName, Path, Tags: tagList(tags) });
    if (role) await iam.addRoleToInstanceProfile({ InstanceProfileName, RoleName: role.split('/').at(-1) });
    return InstanceProfile.Arn;
  }

  /** An alias of `target`, and the TXT record in which external-dns names its owner. Returns both IDs. */
  async ownedRecord(zone: string, name: string, target: string, owner: string, txtName = `cname-${name}`) {
    const Value = `"heritage=external-dns,external-dns/owner=${owner},external-dns/resource=service/default/web"`;
    const ResourceRecordSet = { Name: `${txtName}.`, Type: 'TXT', TTL: 300, ResourceRecords: [{ Value }] };
    const ChangeBatch = { Changes: [{ Action: 'CREATE', ResourceRecordSet }] };
    await this.admin.route53.changeResourceRecordSets({ HostedZoneId: zone, ChangeBatch });
    return [await createRecord(this.admin, zone, name, target), `${zone}/${txtName}/TXT`];
  }

  /** Which of `ids` still exist in this region. Like `standing`, it shares no code with the product. */
  async standing(ids: string[]): Promise<string[]> {
    const { acm, autoScaling, ec2, efs, eks, logs } = this.admin;
    const pick = async (answer, list: string, id: string) => (await answer)[list].map((item) => item[id]);
    const ofCluster = async (clusterName: string) => {
      const { nodegroups } = await eks.listNodegroups({ clusterName });
      const { fargateProfileNames } = await eks.listFargateProfiles({ clusterName });
      const paths = [
        ...nodegroups.map((name) => `:nodegroup/${clusterName}/${name}/`),
        ...fargateProfileNames.map((name) => `:fargateprofile/${clusterName}/${name}/`),
      ];
      return ids.filter((id) => id.endsWith(`:cluster/${clusterName}`) || paths.some((path) => id.includes(path)));
    };
    const rulesOf = (group: string, direction: string, rules) =>
      rules.flatMap(({ IpProtocol, FromPort, ToPort, UserIdGroupPairs }) =>
        UserIdGroupPairs.map(({ GroupId }) => `${group}/${direction}/${IpProtocol}:${FromPort}-${ToPort}/${GroupId}`),
      );
    const clusters = (await eks.listClusters({})).clusters.filter((name) => ids.some((id) => id.includes(`/${name}`)));
    const lists = await Promise.all([
      standing(this.admin, ids),
      ...clusters.map(ofCluster),
      pick(acm.listCertificates({}), 'CertificateSummaryList', 'CertificateArn'),
      pick(autoScaling.describeAutoScalingGroups({ MaxRecords: 100 }), 'AutoScalingGroups', 'AutoScalingGroupName'),
      pick(ec2.describeLaunchTemplates({ MaxResults: 200 }), 'LaunchTemplates', 'LaunchTemplateId'),
      pick(ec2.describeKeyPairs({}), 'KeyPairs', 'KeyPairId'),
      pick(efs.describeAccessPoints({}), 'AccessPoints', 'AccessPointId'),
      pick(logs.describeLogGroups({}), 'logGroups', 'logGroupName'),
      (await ec2.describeSecurityGroups({})).SecurityGroups.flatMap(
        ({ GroupId, IpPermissions, IpPermissionsEgress }) => [
          ...rulesOf(GroupId, 'ingress', IpPermissions),
          ...rulesOf(GroupId, 'egress', IpPermissionsEgress),
        ],
      ),
    ]);
    const existing = new Set(lists.flat());
    return ids.filter((id) => existing.has(id));
  }
}
