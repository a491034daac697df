import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { buffer, text } from 'node:stream/consumers';

/** One AWS call, as the proxy sees it. */
export interface Call {
  /** Such as `ec2:DeleteSubnet`. */
  action: string;
  accessKeyId: string;
  region: string;
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** The form of a Query call, or the query string of a REST call. Changes are sent on. */
  params: URLSearchParams;
}

export interface Answer {
  status: number;
  body: string;
  headers?: IncomingHttpHeaders;
}

/** Answers a call itself, or passes it on through `next`. */
export type Handler = (call: Call, next: (call: Call) => Promise<Answer>) => Promise<Answer>;

const REST_ACTIONS: [RegExp, string][] = [
  [/^route53 GET .*\/hostedzonesbyname/, 'ListHostedZonesByName'],
  [/^route53 GET .*\/hostedzonesbyvpc/, 'ListHostedZonesByVPC'],
  [/^route53 GET .*\/tags\//, 'ListTagsForResource'],
  [/^route53 GET .*\/rrset/, 'ListResourceRecordSets'],
  [/^route53 POST .*\/rrset/, 'ChangeResourceRecordSets'],
  [/^route53 GET .*\/hostedzone\//, 'GetHostedZone'],
  [/^route53 DELETE /, 'DeleteHostedZone'],
  [/^s3 GET \/(\?|$)/, 'ListBuckets'],
  [/^s3 GET .*[?&]versions/, 'ListObjectVersions'],
  [/^s3 GET .*[?&]list-type=2/, 'ListObjectsV2'],
  [/^s3 GET .*[?&]tagging/, 'GetBucketTagging'],
  [/^s3 GET .*[?&]location/, 'GetBucketLocation'],
  [/^s3 POST .*[?&]delete/, 'DeleteObjects'],
  [/^s3 DELETE /, 'DeleteBucket'],
  [/^ram POST \/getresourceshares/, 'GetResourceShares'],
  [/^ram DELETE /, 'DeleteResourceShare'],
  [/^route53 GET .*\/hostedzone(\?|$)/, 'ListHostedZones'],
  [/^eks GET .*\/node-groups\//, 'DescribeNodegroup'],
  [/^eks GET .*\/node-groups/, 'ListNodegroups'],
  [/^eks DELETE .*\/node-groups\//, 'DeleteNodegroup'],
  [/^eks GET .*\/fargate-profiles\//, 'DescribeFargateProfile'],
  [/^eks GET .*\/fargate-profiles/, 'ListFargateProfiles'],
  [/^eks DELETE .*\/fargate-profiles\//, 'DeleteFargateProfile'],
  [/^eks GET \/clusters\/[^/]+\/capabilities/, 'ListCapabilities'],
  [/^eks DELETE \/clusters\/[^/]+\/capabilities\//, 'DeleteCapability'],
  [/^eks GET \/clusters\/[^/]+$/, 'DescribeCluster'],
  [/^eks GET \/clusters(\?|$)/, 'ListClusters'],
  [/^eks DELETE \/clusters\/[^/]+$/, 'DeleteCluster'],
  [/^elasticfilesystem GET .*\/access-points/, 'DescribeAccessPoints'],
  [/^elasticfilesystem DELETE .*\/access-points/, 'DeleteAccessPoint'],
];

const isForm = (headers: IncomingHttpHeaders) => headers['content-type']?.includes('x-www-form-urlencoded');

export async function readCall(incoming: IncomingMessage, upstream: string): Promise<Call> {
  const { method = 'GET', headers } = incoming;
  const url = new URL(upstream + incoming.url);
  const body = await buffer(incoming);
  const params = isForm(headers) ? new URLSearchParams(body.toString()) : url.searchParams;
  const [accessKeyId = '', , region = '', service = 'sts'] =
    /Credential=([^,]+)/.exec(headers.authorization ?? '')?.[1].split('/') ?? [];
  const line = `${service} ${method} ${incoming.url}`;
  const name =
    params.get('Action') ??
    headers['x-amz-target']?.toString().split('.').at(-1) ??
    REST_ACTIONS.find(([pattern]) => pattern.test(line))?.[1] ??
    method;
  const action = `${service === 'tagging' ? 'tag' : service}:${name}`;
  return { action, accessKeyId, region, method, url, headers, body, params };
}

export async function send({ method, url, headers, body, params }: Call): Promise<Answer> {
  const payload = isForm(headers) ? Buffer.from(params.toString()) : body;
  const outgoing = request(url, { method, headers: { ...headers, 'content-length': payload.length }, agent: false });
  const [response] = await once(outgoing.end(payload), 'response');
  const { 'content-length': _, 'transfer-encoding': __, connection: ___, ...kept } = response.headers;
  return { status: response.statusCode, headers: kept, body: await text(response) };
}

/** An error in the dialect of the call's service. */
export function refusal({ action }: Call, code: string, status = 400): Answer {
  const error = `<Error><Code>${code}</Code><Message>The proxy answered ${code}</Message></Error>`;
  if (/^(acm|eks|elasticfilesystem|logs|ram|tag):/.test(action)) {
    const body = JSON.stringify({ message: `The proxy answered ${code}` });
    return { status, headers: { 'x-amzn-errortype': code }, body };
  }
  if (action.startsWith('s3:')) return { status, body: error };
  if (action.startsWith('ec2:')) return { status, body: `<Response><Errors>${error}</Errors></Response>` };
  return { status, body: `<ErrorResponse>${error}</ErrorResponse>` };
}

/** The answer of an EC2 batch call that has failed for its one item. */
export function unsuccessful(code: string): Answer {
  const item = `<item><error><code>${code}</code><message>The proxy answered ${code}</message></error></item>`;
  return { status: 200, body: `<Response><unsuccessful>${item}</unsuccessful></Response>` };
}
