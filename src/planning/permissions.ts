import pMap from 'p-map';
import type { Kube } from '../kube/kube.ts';
import type { Blocker } from '../model/blocker.ts';
import type { Playbook } from '../model/plan.ts';
import { describeSome, type Ref, resourceKey } from '../model/ref.ts';

export interface Need {
  verb: string;
  object: Ref;
}

/** Past this many objects of a kind, a Role that lists names one by one is not looked for. */
const MOST_BY_NAME = 100;

async function may(kube: Kube, verb: string, { group, resource, namespace }: Ref, name?: string): Promise<boolean> {
  const { body } = await kube.connection.request<{ status: { allowed: boolean } }>({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: { spec: { resourceAttributes: { verb, group, resource, namespace, name } } },
    doing: `check the permission to ${verb} ${resourceKey({ group, resource })}`,
    signal: kube.signal,
  });
  return body.status.allowed;
}

function needsOf({ objects, steps }: Playbook): Need[] {
  return [
    ...objects.filter((entry) => entry.action === 'delete').map((object) => ({ verb: 'delete', object })),
    ...objects
      .filter((entry) => entry.detach || entry.patch || entry.dropFinalizers)
      .map((object) => ({ verb: 'patch', object })),
    ...steps.flatMap((step) => (step.type === 'hook' ? step.needs : [])),
    ...steps.flatMap((step) =>
      step.type === 'guard' || step.type === 'release' ? { verb: 'patch', object: step.object } : [],
    ),
  ];
}

const groupNeeds = (needs: Need[]): Need[][] => [
  ...Map.groupBy(needs, ({ verb, object }) => `${verb} ${resourceKey(object)} ${object.namespace}`).values(),
];

/** The writes of a plan that these credentials may not make. */
export async function deniedWrites(kube: Kube, playbook: Playbook): Promise<Need[]> {
  const check = async (needs: Need[]): Promise<Need[]> => {
    const [first] = needs;
    if (!first || (await may(kube, first.verb, first.object))) return [];
    if (needs.length > MOST_BY_NAME) return needs;
    // A request for a Namespace counts as one inside it.
    const asked = ({ object }: Need): Ref =>
      object.resource === 'namespaces' ? { ...object, namespace: object.name } : object;
    const allowed = await Promise.all(needs.map((need) => may(kube, need.verb, asked(need), need.object.name)));
    return needs.filter((_, at) => !allowed[at]);
  };
  return (await pMap(groupNeeds(needsOf(playbook)), check, { concurrency: 32 })).flat();
}

export function refuseDenied(denied: Need[]): Blocker[] {
  return groupNeeds(denied).flatMap((needs) =>
    needs.slice(0, 1).map(({ verb, object }) => ({
      cause: 'permission',
      message: `not allowed to ${verb} ${describeSome(needs.map((need) => need.object))}`,
      fix: `Grant ${verb} on ${resourceKey(object)}${object.namespace && ` in ${object.namespace}`}, or use credentials that have it.`,
    })),
  );
}
