import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EC2 } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancing } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { IAM } from '@aws-sdk/client-iam';
import { RAM } from '@aws-sdk/client-ram';
import { Route53 } from '@aws-sdk/client-route-53';
import { S3 } from '@aws-sdk/client-s3';
import { STS } from '@aws-sdk/client-sts';
import { reservePort } from '../../../src/engine/ports.ts';
import { findProgram } from '../programs.ts';
import { ServerGroup } from '../servers.ts';
import { FaultProxy } from './fault-proxy.ts';

export const REGION = 'us-east-1';
/** Where moto puts calls whose keys it does not know. */
export const ACCOUNT = '123456789012';

const DUMMY_KEYS = { accessKeyId: 'testing', secretAccessKey: 'testing', sessionToken: '' };

/** Clients that go straight to moto, past every fault. */
function clientsOf(endpoint: string, credentials: typeof DUMMY_KEYS, region: string) {
  const config = { endpoint, credentials, region, maxAttempts: 1, useFipsEndpoint: false, useDualstackEndpoint: false };
  return {
    config,
    credentials,
    ec2: new EC2(config),
    elb: new ElasticLoadBalancing(config),
    elbv2: new ElasticLoadBalancingV2(config),
    iam: new IAM(config),
    ram: new RAM(config),
    route53: new Route53(config),
    s3: new S3({ ...config, forcePathStyle: true }),
    sts: new STS(config),
  };
}
export type Admin = ReturnType<typeof clientsOf>;
export type AwsCloud = Awaited<ReturnType<typeof startAws>>;

/** Starts moto behind a fault proxy, both on loopback. */
export async function startAws() {
  const servers = new ServerGroup('moto');
  const port = await reservePort();
  const moto = `http://127.0.0.1:${port}`;
  const reset = () => fetch(`${moto}/moto-api/reset`, { method: 'POST' });
  const ready = () =>
    reset().then(
      ({ ok }) => ok,
      () => false,
    );
  await servers.start(await findProgram('moto_server'), ['-H', '127.0.0.1', '-p', String(port)], ready, {
    PATH: process.env.PATH,
    HOME: servers.folder,
    AWS_EC2_METADATA_DISABLED: 'true',
    MOTO_EC2_LOAD_DEFAULT_AMIS: 'false',
  });
  const proxy = await FaultProxy.start(moto);
  const admin = clientsOf(moto, DUMMY_KEYS, REGION);

  /** Writes a file that goes when the cloud stops, and gives its path. */
  function file(name: string, content: string): string {
    const path = join(servers.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  return {
    proxy,
    admin,
    file,
    /** All that a run's environment needs to reach this cloud, and nothing else. */
    env: {
      AWS_ACCESS_KEY_ID: DUMMY_KEYS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: DUMMY_KEYS.secretAccessKey,
      AWS_ENDPOINT_URL: proxy.url,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    inRegion: (region: string) => clientsOf(moto, DUMMY_KEYS, region),
    /** Another account's clients, and a shared credentials file for it. */
    async account(id: string) {
      const RoleArn = `arn:aws:iam::${id}:role/admin`;
      const { Credentials } = await admin.sts.assumeRole({ RoleArn, RoleSessionName: 'fixture' });
      const { AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, SessionToken: sessionToken } = Credentials;
      const profile = `[default]\naws_access_key_id=${accessKeyId}\naws_secret_access_key=${secretAccessKey}\naws_session_token=${sessionToken}\n`;
      const clients = clientsOf(moto, { accessKeyId, secretAccessKey, sessionToken }, REGION);
      return { ...clients, credentialsFile: file(`${id}.ini`, profile) };
    },
    async stop() {
      await proxy.stop();
      await servers.stop();
    },
  };
}
