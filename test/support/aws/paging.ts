import { XMLBuilder, XMLParser } from 'fast-xml-parser';
import type { Handler } from './wire.ts';

/** A list that is cut here: its item tag, and the token's names in the request and in the answer. */
const CUT: [action: RegExp, item: string, sent: string, answered: string][] = [
  [/^ec2:Describe(?!Addresses|KeyPairs)/, 'item', 'NextToken', 'nextToken'],
  [/^elasticloadbalancing:Describe(?!Tags)/, 'member', 'Marker', 'NextMarker'],
  [/^autoscaling:Describe/, 'member', 'NextToken', 'NextToken'],
  [/^route53:ListHostedZones$/, 'HostedZone', 'marker', 'NextMarker'],
  [/^iam:List(?!OpenID)/, 'member', 'Marker', 'Marker'],
  [/^route53:ListHostedZonesByVPC/, 'HostedZoneSummary', 'nexttoken', 'NextToken'],
  [/^route53:ListHostedZonesByName/, 'HostedZone', 'hostedzoneid', 'NextHostedZoneId'],
  [/^s3:ListBuckets/, 'Bucket', 'continuation-token', 'ContinuationToken'],
];

/** Lists that moto cuts itself when asked to. */
const SIZE_PARAMS = { 'route53:ListResourceRecordSets': 'maxitems', 's3:ListObjectVersions': 'max-keys' };

const XML = { parseTagValue: false, ignoreDeclaration: true };

/** Serves lists in pages of `size`. */
export function shortPages(size: number): Handler {
  // Later pages come from the first one's snapshot, so deletions in between do not shift them.
  const rests = new Map<string, string>();
  return async (call, next) => {
    if (call.action in SIZE_PARAMS) call.params.set(SIZE_PARAMS[call.action], String(size));
    if (call.action === 'ram:GetResourceShares') {
      const whole = JSON.parse(rests.get(JSON.parse(call.body.toString()).nextToken) ?? (await next(call)).body);
      const rest = whole.resourceShares.splice(size);
      if (rest.length > 0) {
        whole.nextToken = `page-${rests.size}`;
        rests.set(whole.nextToken, JSON.stringify({ resourceShares: rest }));
      }
      return { status: 200, body: JSON.stringify(whole) };
    }
    const rule = CUT.find(([action]) => action.test(call.action));
    if (!rule) return next(call);
    const [, item, sent, answered] = rule;
    const rest = rests.get(call.params.get(sent) ?? '');
    const answer = rest ? { status: 200, body: rest } : await next(call);
    const document = new XMLParser(XML).parse(answer.body);
    const root = Object.values(document)[0];
    const result = root[`${call.params.get('Action')}Result`] ?? root;
    const list = Object.values(result).find((value) => Array.isArray(value?.[item]));
    if (!list || list[item].length <= size) return answer;

    const items = list[item];
    const token = `page-${rests.size}`;
    list[item] = items.slice(size);
    rests.set(token, new XMLBuilder(XML).build(document));
    list[item] = items.slice(0, size);
    Object.assign(result, { [answered]: token, IsTruncated: 'true' });
    if (item === 'HostedZone') result.NextDNSName = items[size].Name;
    return { ...answer, body: new XMLBuilder(XML).build(document) };
  };
}
