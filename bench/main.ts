// npm run bench [SUITE...]

import { commands, targets } from './features.ts';
import { type Lab, openLab } from './lab.ts';
import { peers } from './peers.ts';
import { blocked, huge, planning, runs, waiting } from './scale.ts';

const SUITES: Record<string, (lab: Lab) => Promise<void>> = {
  peers,
  planning,
  runs,
  blocked,
  waiting,
  huge,
  targets,
  commands,
};

const asked = process.argv.slice(2);
const names = asked.includes('all') ? Object.keys(SUITES) : asked.length > 0 ? asked : ['peers'];
const unknown = names.find((name) => !(name in SUITES));
if (unknown) throw new Error(`There is no suite "${unknown}". Suites: ${Object.keys(SUITES).join(', ')}, all`);

for (const name of names) {
  const lab = await openLab();
  try {
    await SUITES[name](lab);
  } finally {
    await lab.close();
  }
}
