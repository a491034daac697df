import type { Account } from '../clients.ts';
import { idsOf, type ResourceKind } from '../kind.ts';
import { type Filtered, where } from '../lists.ts';
import type { Tagged } from '../ownership.ts';

interface Ec2Search<Item> {
  list(account: Account, input: Filtered): Promise<Item[]>;
  /** The method of `Ownership` that finds the cluster's resources of this kind. */
  search: 'listTagged' | 'listInOwnedVpcs' | 'listTaggedOrInOwnedVpcs';
  idOf(item: Item): string | undefined;
  /** The name of the EC2 filter that selects by ID. */
  idFilter: string;
  /** Whether this account can delete the resource directly. By default it can. */
  isDeletable?(item: Item, account: Account): boolean;
  isDeleting?(item: Item): boolean;
  detailOf?(item: Item): Record<string, string>;
}

/** The two searches of a kind that EC2 lists with filters: for the cluster's resources, and by ID. */
export function ec2Search<Item extends Tagged>({
  list,
  search,
  idOf,
  idFilter,
  isDeletable = () => true,
  isDeleting,
  detailOf,
}: Ec2Search<Item>): Required<Pick<ResourceKind, 'find' | 'findExisting'>> {
  return {
    async find(account, { ownership }) {
      const items = await ownership[search]((input) => list(account, input));
      return items
        .filter((item) => isDeletable(item, account))
        .map((item) => ({
          id: idOf(item),
          evidence: item.evidence,
          detail: detailOf?.(item),
          deleting: isDeleting?.(item),
          source: item,
        }));
    },
    findExisting: async (account, resources) => (await list(account, where(idFilter, ...idsOf(resources)))).map(idOf),
  };
}
