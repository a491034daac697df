// The AWS jobs through each interface, on moto with 100 ms added to every call. Each figure is one sample on a new moto.
import assert from 'node:assert/strict';
import { type Request, Winddown } from '../src/client.ts';
import { startEndpoint } from '../test/e2e/eks/endpoint.ts';
import { type AwsCloud, REGION, startAws } from '../test/support/aws/cloud.ts';
import { buildEksFootprint } from '../test/support/aws/eks-footprint.ts';
import { buildFootprint } from '../test/support/aws/footprint.ts';
import { standing } from '../test/support/aws/standing.ts';
import { pod } from '../test/support/builders.ts';
import { assertAllReported, serveResources } from './aws-leftovers.ts';
import { INTERFACES, withInterfaces } from './interfaces.ts';
import { type Lab, printTable, randomName, seconds, shown, times } from './lab.ts';
import { isJobWanted } from './options.ts';

const DELAY_MS = 100;
/** In units of a footprint, which have about a dozen resources each. */
const SIZES = [1, 10];
const PODS_IN_A_UNIT = 100;
const DEAD_CLUSTERS = [10, 100];

interface Installed {
  request: Request;
  /** Fails unless all is gone, and stops whatever was started for the job. */
  finish(): Promise<void>;
}

const TEARDOWNS: Record<string, (lab: Lab, cloud: AwsCloud, size: number) => Promise<Installed>> = {
  async 'hypershift aws'(_, cloud, size) {
    const name = randomName().slice(0, 12);
    const { ids } = await buildFootprint(cloud, name, { size });
    const place = { region: REGION, baseDomain: 'example.test' };
    return {
      request: { target: { type: 'hypershift', platform: 'aws', name, infraId: name, ...place, deleteVolumes: true } },
      finish: async () => assert.deepEqual(await standing(cloud.admin, ids), []),
    };
  },

  async eks(lab, cloud, size) {
    const name = randomName().slice(0, 12);
    const secrets = { [cloud.env.AWS_ACCESS_KEY_ID]: cloud.env.AWS_SECRET_ACCESS_KEY };
    const endpoint = await startEndpoint(lab.controlPlane, { clusterId: name, region: REGION, secrets });
    const cluster = { endpoint: endpoint.url, certificateAuthority: { data: endpoint.certificateAuthority } };
    const { site, ids, needScope } = await buildEksFootprint(cloud, name, { size, cluster });
    const namespace = await lab.cluster.namespace('bench');
    const pods = await lab.createAll(times(size * PODS_IN_A_UNIT, () => pod(randomName(), { namespace })));
    return {
      request: { target: { type: 'eks', name, region: REGION, deleteLogs: true }, deleteVolumes: true },
      async finish() {
        endpoint.stop();
        await lab.assertGone(pods);
        // The cluster has no objects that would name the others.
        assert.deepEqual(await site.standing(ids.filter((id) => !needScope.includes(id))), []);
      },
    };
  },
};

export const CLOUD_JOBS = [...Object.keys(TEARDOWNS), 'leftovers'];

async function withAws<Result>(work: (cloud: AwsCloud) => Promise<Result>): Promise<Result> {
  const cloud = await startAws();
  try {
    return await work(cloud);
  } finally {
    await cloud.stop();
  }
}

function timeTeardown(lab: Lab, job: string, size: number, way: (typeof INTERFACES)[number]) {
  return withAws(async (cloud) => {
    const { request, finish } = await TEARDOWNS[job](lab, cloud, size);
    cloud.proxy.delay(DELAY_MS);
    const took = await withInterfaces(lab, cloud.env, async ({ planByCli, destroy }) => ({
      plan: way === 'CLI' ? await seconds(() => planByCli(request)) : undefined,
      destroy: await seconds(() => destroy[way]({ ...request, autoApprove: true })),
    }));
    await finish();
    return took;
  });
}

/** The API has no such report. */
function timeLeftovers(lab: Lab, clusters: number): Promise<number[]> {
  return withAws(async ({ proxy, env }) => {
    const ids = serveResources(proxy, clusters);
    proxy.delay(DELAY_MS);
    const byCli = async () =>
      (await lab.user.run(['leftovers', 'aws', '--region', REGION, '-o', 'json'], { env })).json;
    const byLibrary = () => new Winddown({ env }).leftovers({ cloud: 'aws', region: REGION });
    const took = [];
    for (const report of [byCli, byLibrary])
      took.push(await seconds(async () => assertAllReported(await report(), ids, clusters)));
    return took;
  });
}

export async function clouds(lab: Lab): Promise<void> {
  const row = printTable('Seconds for the small / the large input', ['Job', '`plan`, CLI', ...INTERFACES]);
  const cell = (figures: (number | undefined)[]) => figures.map(shown).join(' / ');
  for (const job of Object.keys(TEARDOWNS).filter(isJobWanted)) {
    // The engine loads a cloud's SDK when it first needs it.
    await timeTeardown(lab, job, 1, 'library');
    const columns = [];
    for (const way of INTERFACES) {
      const column = [];
      for (const size of SIZES) column.push(await timeTeardown(lab, job, size, way));
      columns.push(column);
    }
    const plans = columns[0].map(({ plan }) => plan);
    row(job, cell(plans), ...columns.map((column) => cell(column.map(({ destroy }) => destroy))));
  }
  if (!isJobWanted('leftovers')) return;
  const reports = [];
  for (const clusters of DEAD_CLUSTERS) reports.push(await timeLeftovers(lab, clusters));
  row('leftovers', '', cell(reports.map(([cli]) => cli)), cell(reports.map(([, library]) => library)), '');
}
