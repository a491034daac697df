import { XMLParser } from 'fast-xml-parser';
import { EksGaps } from './eks-gaps.ts';
import { type Handler, refusal, unsuccessful } from './wire.ts';

/** What AWS does and moto does not. Fixtures fill in the state that moto has no place for. */
export class MotoGaps {
  /** The tags of RAM shares, by ARN. */
  readonly shareTags = new Map<string, { key: string; value: string }[]>();
  /** The endpoint that is connected to an endpoint service, by service ID. */
  readonly connections = new Map<string, string>();
  /** The ARNs of the load balancers that have deletion protection. */
  readonly protectedBalancers = new Set<string>();
  readonly eks = new EksGaps();

  readonly handle: Handler = async (call, next) => {
    const { params } = call;
    // moto carries out most dry runs for real.
    if (params.get('DryRun') === 'true') return refusal(call, 'DryRunOperation', 412);
    if (/^(eks|autoscaling):/.test(call.action)) return this.eks.handle(call, next);
    const ask = (query) => next({ ...call, params: new URLSearchParams({ Version: '2016-11-15', ...query }) });
    const list = async (Action: string, filter: string, param: string) =>
      (await ask({ Action, 'Filter.1.Name': filter, 'Filter.1.Value.1': params.get(param) })).body;
    switch (call.action) {
      case 'ec2:TerminateInstances': {
        const attached = await list('DescribeNetworkInterfaces', 'attachment.instance-id', 'InstanceId.1');
        const answer = await next(call);
        for (const NetworkInterfaceId of new Set(attached.match(/(?<=>)eni-[0-9a-f]+(?=<)/g))) {
          await ask({ Action: 'DeleteNetworkInterface', NetworkInterfaceId });
        }
        return answer;
      }
      // moto deletes a root volume with its instance, but does not say so beforehand.
      case 'ec2:DescribeVolumes': {
        const answer = await next(call);
        // Some versions say `false`, and others nothing.
        const body = answer.body
          .replaceAll('<deleteOnTermination>false</deleteOnTermination>', '')
          .replaceAll('<device>/dev/sda1</device>', '$&<deleteOnTermination>true</deleteOnTermination>');
        return { ...answer, body };
      }
      // moto deletes a key pair only by its name.
      case 'ec2:DeleteKeyPair': {
        const found = await list('DescribeKeyPairs', 'key-pair-id', 'KeyPairId');
        const KeyName = params.get('KeyName') ?? /<keyName>([^<]+)/.exec(found)?.[1];
        return KeyName ? ask({ Action: 'DeleteKeyPair', KeyName }) : refusal(call, 'InvalidKeyPair.NotFound');
      }
      // moto knows nothing of the N2 roots, and would answer with all the other certificates.
      case 'acm:ListCertificates':
        return JSON.parse(call.body.toString()).RootHierarchyTypes ? { status: 200, body: '{}' } : next(call);
      case 'ec2:DeleteSubnet': {
        const users = await list('DescribeNetworkInterfaces', 'subnet-id', 'SubnetId');
        return users.includes('>eni-') ? refusal(call, 'DependencyViolation') : next(call);
      }
      case 'ec2:DeleteSecurityGroup': {
        const isHeld =
          (await list('DescribeSecurityGroups', 'ip-permission.group-id', 'GroupId')).includes('>sg-') ||
          (await list('DescribeSecurityGroups', 'egress.ip-permission.group-id', 'GroupId')).includes('>sg-') ||
          (await list('DescribeNetworkInterfaces', 'group-id', 'GroupId')).includes('>eni-');
        return isHeld ? refusal(call, 'DependencyViolation') : next(call);
      }
      case 'elasticloadbalancing:DeleteLoadBalancer':
        return this.protectedBalancers.has(params.get('LoadBalancerArn') ?? '')
          ? refusal(call, 'OperationNotPermitted')
          : next(call);
      case 'ec2:DeleteVpcEndpointServiceConfigurations':
        return this.connections.has(params.get('ServiceId.1') ?? '')
          ? unsuccessful('ExistingVpcEndpointConnections')
          : next(call);
      case 'ec2:DescribeVpcEndpointConnections': {
        const items = [...this.connections].map(
          ([service, endpoint]) =>
            `<item><serviceId>${service}</serviceId><vpcEndpointId>${endpoint}</vpcEndpointId><vpcEndpointState>available</vpcEndpointState></item>`,
        );
        const body = `<Response><vpcEndpointConnectionSet>${items.join('')}</vpcEndpointConnectionSet></Response>`;
        return { status: 200, body };
      }
      case 'ec2:RejectVpcEndpointConnections': {
        const service = params.get('ServiceId') ?? '';
        if (this.connections.get(service) !== params.get('VpcEndpointId.1')) return unsuccessful('InvalidParameter');
        this.connections.delete(service);
        return { status: 200, body: '<Response><unsuccessful/></Response>' };
      }
      // moto's tagging API knows few of EC2's types. Like AWS's, this answer includes terminated instances.
      case 'tag:GetResources': {
        const [{ Key, Values }, ...moreFilters] = JSON.parse(call.body.toString()).TagFilters;
        const headers = {
          'content-type': 'application/x-www-form-urlencoded',
          host: call.headers.host,
          authorization: call.headers.authorization.replace('/tagging/', '/ec2/'),
        };
        const tagsWhere = async (filter: string, values: string[]) => {
          const params = new URLSearchParams({
            Action: 'DescribeTags',
            Version: '2016-11-15',
            'Filter.1.Name': filter,
          });
          for (const [n, value] of values.entries()) params.set(`Filter.1.Value.${n + 1}`, value);
          const { body } = await next({ ...call, headers, params });
          const parser = new XMLParser({ isArray: (name) => name === 'item', parseTagValue: false });
          return parser.parse(body).DescribeTagsResponse.tagSet?.item ?? [];
        };
        const matches = (await tagsWhere('key', [Key])).filter(({ value }) => Values.includes(value));
        const ids = matches.map(({ resourceId }) => resourceId);
        const all = ids.length > 0 ? await tagsWhere('resource-id', ids) : [];
        const mappings = matches.map(({ resourceType, resourceId }) => ({
          ResourceARN: `arn:aws:ec2:us-east-1:123456789012:${resourceType.replace('vpc-elastic-ip', 'elastic-ip')}/${resourceId}`,
          Tags: all
            .filter((tag) => tag.resourceId === resourceId)
            .map(({ key, value }) => ({ Key: key, Value: value })),
        }));
        const matchesAll = ({ Tags }) =>
          moreFilters.every((filter) =>
            Tags.some((tag) => tag.Key === filter.Key && filter.Values.includes(tag.Value)),
          );
        return { status: 200, body: JSON.stringify({ ResourceTagMappingList: mappings.filter(matchesAll) }) };
      }
      case 'ram:GetResourceShares': {
        const answer = await next(call);
        const list = JSON.parse(answer.body);
        for (const share of list.resourceShares) share.tags = this.shareTags.get(share.resourceShareArn);
        return { ...answer, body: JSON.stringify(list) };
      }
      case 'route53:ListResourceRecordSets': {
        const answer = await next(call);
        return { ...answer, body: answer.body.replaceAll('<Name>*', '<Name>\\052') };
      }
      case 'route53:ChangeResourceRecordSets':
        return next({ ...call, body: Buffer.from(call.body.toString().replaceAll('\\052', '*')) });
      default:
        return next(call);
    }
  };
}
