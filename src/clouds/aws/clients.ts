import { EC2 } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancing } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { IAM } from '@aws-sdk/client-iam';
import { RAM } from '@aws-sdk/client-ram';
import { Route53 } from '@aws-sdk/client-route-53';
import { S3 } from '@aws-sdk/client-s3';
import { STS } from '@aws-sdk/client-sts';
import { Throttle } from '../../kube/throttle.ts';
import type { CloudAccess } from '../cleanup.ts';
import { dryRunning } from './dry-run.ts';
import { classify } from './errors.ts';

export interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}
export type KeySource = () => Promise<Keys>;

interface SdkClient {
  middlewareStack: unknown;
  destroy(): void;
}

/** A service that one module uses. That module imports its SDK, so a teardown without the module does not load it. */
export interface Service<Client extends SdkClient> {
  Client: new (config: object) => Client;
  /** As in `AWS_ENDPOINT_URL_<id>`. */
  id: string;
  iamPrefix: string;
  /** The default is the session's region. */
  region?: string;
}

/** The clients of one AWS account. */
export interface Account {
  id: string;
  keys: KeySource;
  client<Client extends SdkClient>(service: Service<Client>): Client;
  ec2: EC2;
  /** Sends every call as a dry run. A call that EC2 would allow resolves with an empty result. */
  dryEc2: EC2;
  elb: ElasticLoadBalancing;
  elbv2: ElasticLoadBalancingV2;
  iam: IAM;
  ram: RAM;
  route53: Route53;
  s3: S3;
}

/** Route 53 allows an account five calls a second and ACM ten, and IAM throttles writes early. */
const SERVICE_CAPS: Record<string, number> = { route53: 2, acm: 4, iam: 6 };

/** S3 calls whose IAM permission has a different name. */
const PERMISSIONS: Record<string, string> = {
  's3:ListBuckets': 's3:ListAllMyBuckets',
  's3:ListObjectVersions': 's3:ListBucketVersions',
  's3:ListObjectsV2': 's3:ListBucket',
  's3:DeleteObjects': 's3:DeleteObjectVersion',
};

/**
 * An account may hide from EC2's lists what a service such as EKS Auto Mode manages. This asks for those resources in
 * every call. The SDK leaves the parameter out of the actions that do not have it.
 */
function showingManaged(ec2: EC2): EC2 {
  ec2.middlewareStack.add(
    (next) => (args) => next({ ...args, input: { ...args.input, IncludeManagedResources: true } }),
    { step: 'initialize' },
  );
  return ec2;
}

/** Makes a session's clients, which share one cap on calls in flight and stop sending once `signal` aborts. */
export class Clients {
  readonly #region: string;
  readonly #env: CloudAccess['env'];
  readonly #signal: AbortSignal;
  readonly #throttle: Throttle;
  readonly #created: SdkClient[] = [];

  constructor(region: string, env: CloudAccess['env'], signal: AbortSignal, concurrency: number) {
    this.#region = region;
    this.#env = env;
    this.#signal = signal;
    this.#throttle = new Throttle(concurrency);
  }

  sts(keys: KeySource): STS {
    return this.#addMiddleware(new STS(this.#config('STS', keys)), 'sts');
  }

  /** Checks the credentials by asking STS for their account, and creates that account's clients. */
  async account(source: KeySource): Promise<Account> {
    const sts = this.sts(source);
    const { Account: id } = await sts.getCallerIdentity({});
    if (!id) throw new Error('sts:GetCallerIdentity named no account');
    // The STS client caches the keys and renews them before they expire. Sharing its cache assumes a role only once.
    const keys = () => sts.config.credentials();
    const config = (service: string) => this.#config(service, keys);
    const s3 = config('S3');
    const others = new Map<string, SdkClient>();
    return {
      id,
      keys,
      client: <Client extends SdkClient>({ Client, id, iamPrefix, region = this.#region }: Service<Client>) => {
        const key = `${id} ${region}`;
        if (!others.has(key)) others.set(key, this.#addMiddleware(new Client({ ...config(id), region }), iamPrefix));
        return others.get(key) as Client;
      },
      ec2: this.#addMiddleware(showingManaged(new EC2(config('EC2'))), 'ec2'),
      dryEc2: this.#addMiddleware(dryRunning(new EC2(config('EC2'))), 'ec2'),
      elb: this.#addMiddleware(new ElasticLoadBalancing(config('ELASTIC_LOAD_BALANCING')), 'elasticloadbalancing'),
      elbv2: this.#addMiddleware(
        new ElasticLoadBalancingV2(config('ELASTIC_LOAD_BALANCING_V2')),
        'elasticloadbalancing',
      ),
      iam: this.#addMiddleware(new IAM(config('IAM')), 'iam'),
      ram: this.#addMiddleware(new RAM(config('RAM')), 'ram'),
      route53: this.#addMiddleware(new Route53(config('ROUTE_53')), 'route53'),
      s3: this.#addMiddleware(new S3({ ...s3, forcePathStyle: s3.endpoint !== undefined, useArnRegion: false }), 's3'),
    };
  }

  close(): void {
    for (const client of this.#created) client.destroy();
  }

  /** Where the run's environment sends a service's calls, if not to AWS's own endpoint. */
  endpointOf(service: string): string | undefined {
    if (this.#isSet('AWS_IGNORE_CONFIGURED_ENDPOINT_URLS')) return undefined;
    return this.#env[`AWS_ENDPOINT_URL_${service}`] || this.#env.AWS_ENDPOINT_URL || undefined;
  }

  #isSet(variable: string): boolean {
    return this.#env[variable]?.toLowerCase() === 'true';
  }

  /** Sets everything that decides where a call goes. The SDK would read anything unset from the worker's environment. */
  #config(service: string, credentials: KeySource) {
    return {
      credentials,
      region: this.#region,
      endpoint: this.endpointOf(service),
      ignoreConfiguredEndpointUrls: true,
      useFipsEndpoint: this.#isSet('AWS_USE_FIPS_ENDPOINT'),
      useDualstackEndpoint: this.#isSet('AWS_USE_DUALSTACK_ENDPOINT'),
      authSchemePreference: [],
      defaultsMode: 'standard' as const,
      retryMode: 'standard',
      maxAttempts: 6,
      requestHandler: { connectionTimeout: 10_000, requestTimeout: 60_000, throwOnRequestTimeout: true },
    };
  }

  #addMiddleware<Client extends SdkClient>(client: Client, service: string): Client {
    // Every client has the same stack; only the types of its inputs and outputs differ.
    const stack = client.middlewareStack as STS['middlewareStack'];
    const serviceThrottle = new Throttle(SERVICE_CAPS[service] ?? Number.POSITIVE_INFINITY);
    stack.add(
      (next, { commandName = '' }) =>
        (args) =>
          next(args).catch((error) => {
            const action = `${service}:${commandName.replace(/Command$/, '')}`;
            throw classify(error, PERMISSIONS[action] ?? action);
          }),
      { step: 'initialize' },
    );
    // This step runs once per attempt, so no slot is held during a backoff or while credentials are fetched.
    stack.add(
      (next) => (args) =>
        serviceThrottle.run(() =>
          this.#throttle.run(() => {
            this.#signal.throwIfAborted();
            return next(args);
          }),
        ),
      { step: 'deserialize', priority: 'high' },
    );
    this.#created.push(client);
    return client;
  }
}
