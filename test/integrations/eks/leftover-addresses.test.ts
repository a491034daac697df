import { expect, it } from 'vitest';
import { holdsAnyAddress } from '../../../src/integrations/eks/leftovers/balancers.ts';

const node = {
  Status: 'in-use',
  PrivateIpAddresses: [{ PrivateIpAddress: '10.0.0.4' }],
  Ipv6Addresses: [{ Ipv6Address: '2001:db8::4' }],
  Ipv4Prefixes: [{ Ipv4Prefix: '10.0.1.16/28' }],
  Ipv6Prefixes: [{ Ipv6Prefix: '2001:db8:0:1:2::/80' }],
};

it.for(['10.0.0.4', '10.0.1.31', '2001:db8:0::4', '2001:db8:0:1:2::9'])('counts %s while it is attached', (address) => {
  expect(holdsAnyAddress([node], ['10.9.9.9', address])).toBe(true);
  expect(holdsAnyAddress([{ ...node, Status: 'available' }], [address])).toBe(false);
});

it('does not count the addresses next to those', () => {
  expect(holdsAnyAddress([node], ['10.0.0.5', '10.0.1.32', '2001:db8::5', '2001:db8:0:1:3::'])).toBe(false);
});
