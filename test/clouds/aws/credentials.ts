import { expect, it, onTestFinished, vi } from 'vitest';
import { ACCOUNT } from '../../support/aws/cloud.ts';
import { cloud, open, scopeOf } from '../../support/aws/harness.ts';

const scope = scopeOf('keys');
const roleArn = 'arn:aws:iam::333333333333:role/destroyer';
const profile = (name, key) => `[${name}]\naws_access_key_id=${key}\naws_secret_access_key=hunter2\n`;
const keyless = () => ({ AWS_ENDPOINT_URL: cloud.proxy.url, AWS_EC2_METADATA_DISABLED: 'true' });
const signers = (action) => cloud.proxy.calls.filter((call) => call.action === action).map((call) => call.accessKeyId);

export function credentialTests() {
  it('prefers --aws-creds to the environment, and reads the file afresh for each session', async () => {
    for (const key of ['first', 'rotated']) {
      await open(scope, { files: { 'aws-creds': cloud.file('aws-creds', profile('default', key)) } });
    }
    expect(signers('sts:GetCallerIdentity')).toEqual(['first', 'rotated']);
  });

  it("assumes the role once, with the STS file's, the Secret's or the environment's keys", async () => {
    const Credentials = { AccessKeyId: 'from-file', SecretAccessKey: 's', SessionToken: 't' };
    const files = { 'sts-creds': cloud.file('sts.json', JSON.stringify({ Credentials })) };
    const secret = { aws_access_key_id: 'from-secret', aws_secret_access_key: 's', aws_session_token: 't' };
    const readSecret = async (namespace, name) => (`${namespace}/${name}` === 'clusters/aws' ? secret : undefined);
    await open({ ...scope, roleArn, secretCreds: 'aws' }, { files, readSecret });
    await open({ ...scope, roleArn, secretCreds: 'aws' }, { readSecret });
    const session = await open({ ...scope, roleArn });
    await session.discover('roles', []);
    expect(session.account).toBe('333333333333');
    expect(signers('sts:AssumeRole')).toEqual(['from-file', 'from-secret', 'testing']);
    expect(signers('iam:GetRole')).not.toContain('testing');
  });

  it('ignores quotes and spaces around a key', async () => {
    await open(scope, { files: { 'aws-creds': cloud.file('quoted', profile('default', '"quoted"')) } });
    const Credentials = { AccessKeyId: ' padded ', SecretAccessKey: 's', SessionToken: 't' };
    const files = { 'sts-creds': cloud.file('padded.json', JSON.stringify({ Credentials })) };
    await open({ ...scope, roleArn }, { files });
    const secret = { aws_access_key_id: 'echoed\n', aws_secret_access_key: 's\n', aws_session_token: 't\n' };
    await open({ ...scope, roleArn, secretCreds: 'aws' }, { readSecret: async () => secret });
    expect(signers('sts:GetCallerIdentity')[0]).toBe('quoted');
    expect(signers('sts:AssumeRole')).toEqual(['padded', 'echoed']);
  });

  it("takes profiles and endpoints from the run's environment, never from the worker's", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('AWS_ACCESS_KEY_ID', 'worker');
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'worker');
    vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', cloud.file('worker', profile('default', 'worker')));
    vi.stubEnv('AWS_ENDPOINT_URL_STS', `${cloud.proxy.url}/worker`);
    vi.stubEnv('AWS_USE_FIPS_ENDPOINT', 'true');
    await expect(open(scope, { env: keyless() })).rejects.toMatchObject({ blockers: [{ cause: 'credentials' }] });

    const file = cloud.file('run', profile('default', 'wrong') + profile('team', 'team'));
    const env = { ...keyless(), AWS_SHARED_CREDENTIALS_FILE: file, AWS_PROFILE: 'team' };
    expect((await open(scope, { env })).account).toBe(ACCOUNT);
    expect(cloud.proxy.calls.map(({ accessKeyId, url }) => [accessKeyId, url.pathname])).toEqual([['team', '/']]);
  });

  it("prefers a service's own endpoint variable", async () => {
    const env = { ...cloud.env, AWS_ENDPOINT_URL: `${cloud.proxy.url}/other`, AWS_ENDPOINT_URL_STS: cloud.proxy.url };
    await open(scope, { env });
    expect(cloud.proxy.calls.map(({ url }) => url.pathname)).toEqual(['/']);
  });

  it('names what is wrong with a source, without quoting it or trying another', async () => {
    const broken = cloud.file('broken', 'hunter2');
    const utf16 = cloud.file('utf16', Buffer.from(`\ufeff${profile('default', 'a')}`, 'utf16le'));
    const readSecret = async () => ({ aws_access_key_id: 'a', aws_secret_access_key: 'hunter2' });
    const cases = [
      [{ roleArn }, { files: { 'aws-creds': broken } }, 'cannot be combined'],
      [{}, { files: { 'sts-creds': broken } }, '--sts-creds needs --role-arn'],
      [{ secretCreds: 'aws' }, {}, '--secret-creds needs --role-arn'],
      [{}, { files: { 'aws-creds': `${broken}.missing` } }, 'ENOENT'],
      [{}, { files: { 'aws-creds': broken } }, 'could be loaded from --aws-creds'],
      [{}, { files: { 'aws-creds': utf16 } }, 'must be in UTF-8'],
      [{ roleArn }, { files: { 'sts-creds': broken } }, 'must be JSON'],
      [{ roleArn, secretCreds: 'aws' }, {}, 'clusters/aws does not exist'],
      [{ roleArn, secretCreds: 'aws' }, { readSecret }, 'has no aws_session_token'],
    ];
    for (const [more, access, expected] of cases) {
      const { message } = await open({ ...scope, ...more }, access).catch((error) => error);
      expect(message).toContain(expected);
      expect(message).not.toContain('hunter2');
    }
    expect(cloud.proxy.calls).toEqual([]);
  });

  it('gives up on a credential_process that does not answer', async () => {
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(AbortSignal.timeout(100));
    onTestFinished(() => timeout.mockRestore());
    const files = { 'aws-creds': cloud.file('silent', '[default]\ncredential_process = /bin/sleep 5\n') };
    await expect(open(scope, { files })).rejects.toMatchObject({
      blockers: [{ cause: 'credentials', message: expect.stringContaining('no answer') }],
    });
  });

  it('refuses to open when the role may not be assumed', async () => {
    cloud.proxy.deny('sts:AssumeRole');
    await expect(open({ ...scope, roleArn })).rejects.toThrow('AWS denied sts:AssumeRole');
  });
}
