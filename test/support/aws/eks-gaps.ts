import { hash } from 'node:crypto';
import { type Answer, type Call, type Handler, refusal } from './wire.ts';

const clusterPath = (name: string, region: string) => `${region}/clusters/${name}`;

/** What EKS and Auto Scaling do and moto does not. A resource is known by its region and the path of its URL. */
export class EksGaps {
  /** How many times a resource is described as DELETING before it is gone. */
  deletingFor = 1;
  readonly #changes = new Map<string, Record<string, unknown>>();
  readonly #afterDeletion = new Map<string, () => Promise<unknown>>();
  readonly #deleting = new Map<string, { readsLeft: number; finish(): Promise<void>; finished?: Promise<void> }>();
  readonly #capabilities = new Map<string, { arn: string; capabilityName: string; status: string }>();

  /** Gives the cluster with this ARN a capability, and returns the ARN of that. */
  addCapability(clusterArn: string, capabilityName: string): string {
    const [region, name] = [clusterArn.split(':')[3], clusterArn.split('/')[1]];
    const arn = `${clusterArn.replace(':cluster/', ':capability/')}/ack/${capabilityName}/1`;
    const path = `${clusterPath(name, region)}/capabilities/${capabilityName}`;
    this.#capabilities.set(path, { arn, capabilityName, status: 'ACTIVE' });
    return arn;
  }

  /**
   * Makes DescribeCluster answer with these fields until the cluster is deleted, such as `endpoint`,
   * `certificateAuthority: { data }`, `deletionProtection` or `tags`.
   */
  changeCluster(name: string, fields: Record<string, unknown>, region = 'us-east-1'): void {
    const path = clusterPath(name, region);
    this.#changes.set(path, { ...this.#changes.get(path), ...fields });
  }

  /** What AWS removes together with a resource. `path` is that of an EKS resource, or `/groups/NAME` for Auto Scaling. */
  afterDeletion(region: string, path: string, remove: () => Promise<unknown>): void {
    this.#afterDeletion.set(region + path, remove);
  }

  readonly handle: Handler = async (call, next) => {
    const path = call.region + call.url.pathname;
    if (call.action === 'autoscaling:DeleteAutoScalingGroup') {
      if (call.params.get('ForceDelete') !== 'true') return refusal(call, 'ResourceInUse');
      const answer = await next(call);
      await this.#afterDeletion.get(`${call.region}/groups/${call.params.get('AutoScalingGroupName')}`)?.();
      return answer;
    }
    if (call.action === 'eks:ListCapabilities') {
      const listed = this.#capabilitiesUnder(path);
      for (const [key, { status }] of listed) if (status === 'DELETING') this.#capabilities.delete(key);
      return { status: 200, body: JSON.stringify({ capabilities: listed.map(([, capability]) => capability) }) };
    }
    if (call.action === 'eks:DeleteCapability') {
      const capability = this.#capabilities.get(path);
      if (!capability) return refusal(call, 'ResourceNotFoundException', 404);
      if (capability.status === 'DELETING') return refusal(call, 'ResourceInUseException', 409);
      capability.status = 'DELETING';
      return { status: 200, body: JSON.stringify({ capability }) };
    }
    if (call.action.startsWith('eks:Describe')) return this.#describe(path, call, next);
    if (call.action.startsWith('eks:Delete')) return this.#delete(path, call, next);
    const answer = await next(call);
    // moto crashes when asked to list the parts of a cluster that does not exist.
    const isMissing = answer.status === 500 && /^eks:List(Nodegroups|FargateProfiles)$/.test(call.action);
    return isMissing ? refusal(call, 'ResourceNotFoundException', 404) : answer;
  };

  #capabilitiesUnder(path: string) {
    return [...this.#capabilities].filter(([key]) => key.startsWith(`${path}/`));
  }

  async #describe(path: string, call: Call, next: Parameters<Handler>[1]): Promise<Answer> {
    const deleting = this.#deleting.get(path);
    if (deleting && deleting.readsLeft-- <= 0) {
      deleting.finished ??= deleting.finish();
      await deleting.finished;
    }
    const answer = await next(call);
    if (answer.status !== 200) return answer;
    const body = JSON.parse(answer.body);
    const { cluster } = body;
    if (cluster) {
      // moto gives every cluster of a region the same issuer and endpoint.
      const id = hash('md5', cluster.arn + cluster.createdAt).toUpperCase();
      cluster.identity = { oidc: { issuer: `https://oidc.eks.${call.region}.amazonaws.com/id/${id}` } };
      // Nothing listens there, so a test that names no endpoint reaches no server.
      cluster.endpoint = `https://127.0.0.1:1/${id}`;
      Object.assign(cluster, this.#changes.get(path));
    }
    if (deleting) (cluster ?? body.nodegroup ?? body.fargateProfile).status = 'DELETING';
    return { ...answer, body: JSON.stringify(body) };
  }

  async #delete(path: string, call: Call, next: Parameters<Handler>[1]): Promise<Answer> {
    const read = (suffix = '') => next({ ...call, method: 'GET', url: new URL(call.url.pathname + suffix, call.url) });
    const current = await read();
    if (current.status !== 200) return current;
    if (call.action === 'eks:DeleteCluster') {
      if (this.#changes.get(path)?.deletionProtection) return refusal(call, 'InvalidRequestException');
      const { nodegroups } = JSON.parse((await read('/node-groups')).body);
      const { fargateProfileNames } = JSON.parse((await read('/fargate-profiles')).body);
      const parts = [...nodegroups, ...fargateProfileNames, ...this.#capabilitiesUnder(path)];
      if (parts.length > 0) return refusal(call, 'ResourceInUseException', 409);
    }
    const conflict = call.action === 'eks:DeleteFargateProfile' ? path.replace(/[^/]+$/, '') : undefined;
    if ([...this.#deleting.keys()].some((other) => other === path || (conflict && other.startsWith(conflict)))) {
      return refusal(call, 'ResourceInUseException', 409);
    }
    const finish = async () => {
      await this.#afterDeletion.get(path)?.();
      await next(call);
      for (const map of [this.#afterDeletion, this.#changes, this.#deleting]) map.delete(path);
    };
    this.#deleting.set(path, { readsLeft: this.deletingFor, finish });
    return current;
  }
}
