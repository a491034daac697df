import pMap from 'p-map';
import * as z from 'zod';
import { groupOf, isBelow } from './names.ts';
import type { Subscription } from './subscription.ts';

const References = z.array(z.object({ id: z.string() })).default([]);

/** Where a virtual network, or a security group, lists what uses it. */
const Users = z.object({
  networkInterfaces: References,
  subnets: z
    .array(z.object({ id: z.string(), properties: z.object({ ipConfigurations: References }).optional() }))
    .default([]),
});

/**
 * Names what uses a group's networks from outside it. A group's delete may take many minutes to fail, and only
 * the worker that sent it learns why, so this is read from the resources themselves.
 */
export async function outsideHolders(subscription: Subscription, id: string): Promise<string[]> {
  const group = await subscription.groupWithContents(groupOf(id));
  const networks = (group?.contents ?? []).filter(({ type }) =>
    /^Microsoft\.Network\/(virtualNetworks|networkSecurityGroups)$/i.test(type),
  );
  const sentences = await pMap(networks, async (network) => {
    const { networkInterfaces, subnets } = Users.parse((await subscription.properties(network)) ?? {});
    return [
      ...networkInterfaces,
      ...subnets,
      ...subnets.flatMap(({ properties }) => properties?.ipConfigurations ?? []),
    ]
      .filter((user) => !isBelow(user.id, id))
      .map((user) => `${network.id} is in use by ${user.id}`);
  });
  return sentences.flat();
}
