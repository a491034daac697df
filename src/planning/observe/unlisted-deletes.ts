import type { Reader } from '../../kube/reader.ts';
import { FORBIDDEN, type Unread } from '../../model/plan.ts';

interface ResourceRule {
  verbs: string[];
  apiGroups?: string[];
  resources?: string[];
}

/**
 * The kinds that these credentials may delete in a namespace but may not list there. A selector cannot find their
 * objects, although they are the user's to delete. One request answers for all kinds.
 */
export async function deletableButUnread(reader: Reader, namespace: string): Promise<Unread[]> {
  const { kube, catalog } = reader;
  const forbidden = reader.unread.filter(({ reason }) => reason === FORBIDDEN);
  if (forbidden.length === 0) return [];
  const { body } = await kube.connection.request<{ status: { resourceRules: ResourceRule[] | null } }>({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
    body: { spec: { namespace } },
    doing: `check the permissions in ${namespace}`,
    signal: kube.signal,
  });
  const covers = (granted: string[] | undefined, wanted: string | undefined): boolean =>
    !!granted?.some((each) => each === '*' || each === wanted);
  return forbidden.filter((kind) =>
    body.status.resourceRules?.some(
      ({ verbs, apiGroups, resources }) =>
        covers(verbs, 'delete') && covers(apiGroups, kind.group) && covers(resources, catalog.find(kind)?.resource),
    ),
  );
}
