import { cloudScenarios } from './scenarios.ts';
import { azureSite } from './sites.ts';

const wholeGroup = [['role-assignments'], ['resource-group'], ['vnet-group'], ['nsg-group']];
const preservedGroup = [
  ['dns-links', 'virtual-machines'],
  ['dns-zones', 'disks', 'other-resources', 'network-interfaces'],
  ['load-balancers'],
  ['public-ips'],
];

cloudScenarios({
  platform: 'azure',
  stageGroups: [...wholeGroup, ...preservedGroup],
  secrets: /dummy-(secret|token|\w{8}-)/,
  endsEarly: true,
  build: (infraId, _, stages) => azureSite(infraId, { preserve: preservedGroup.includes(stages) }),
});
