// npm run bench -- [SUITE...] [--job ID]... [--tool NAME]... [--samples N]

import { CLOUD_JOBS, clouds } from './clouds.ts';
import { addCrowd, type Crowd } from './crowd.ts';
import { each } from './each.ts';
import { commands, targets } from './features.ts';
import { type Lab, openLab } from './lab.ts';
import { checkJobs, SUITE_NAMES } from './options.ts';
import { PEER_JOBS, peers } from './peers.ts';
import { REMOTE_JOBS, remote } from './remote.ts';
import { blocked, huge, planning, runs, waiting } from './scale.ts';
import { undo, undoMemory } from './undo.ts';
import { WORKLOADS } from './workloads.ts';

const SUITES: Record<string, (lab: Lab) => Promise<void>> = {
  peers,
  remote,
  'remote-small': remote,
  planning,
  runs,
  blocked,
  waiting,
  huge,
  targets,
  clouds,
  commands,
  each,
  undo,
  'undo-memory': undoMemory,
};

const CROWDS: Record<string, Crowd> = {
  remote: { crds: 300, namespaces: 200, objects: 20_000 },
  'remote-small': { crds: 30, namespaces: 20, objects: 2000 },
};

const asked = SUITE_NAMES.length > 0 ? SUITE_NAMES : ['remote', 'remote-small', 'peers'];
const names = asked.includes('all') ? Object.keys(SUITES) : asked;
const unknown = names.find((name) => !(name in SUITES));
if (unknown) throw new Error(`There is no suite "${unknown}". Suites: ${Object.keys(SUITES).join(', ')}, all`);
checkJobs([...REMOTE_JOBS, ...PEER_JOBS].map(({ id }) => id).concat(Object.keys(WORKLOADS), CLOUD_JOBS));

for (const name of names) {
  const crowd = CROWDS[name];
  if (crowd) console.log(`\n${crowd.crds} CRDs, ${crowd.namespaces} namespaces and ${crowd.objects} other objects`);
  const lab = await openLab(crowd && ((access) => addCrowd(access, crowd)));
  try {
    await SUITES[name](lab);
  } finally {
    await lab.close();
  }
}
