import type { Blocker } from '../../model/blocker.ts';
import { address } from '../../model/text.ts';
import { backendOf } from '../backend.ts';
import { conditionOf, type DiagnosisContext, excerpt } from '../context.ts';

const API_SERVICES = { group: 'apiregistration.k8s.io', kind: 'APIService' };

/** The APIServices that do not answer: all of them, or those of the groups that `matters` picks. */
export async function unavailableApis(
  context: DiagnosisContext,
  matters: (group: string) => boolean = () => true,
  most = 3,
): Promise<Blocker[]> {
  const services = await context.list(API_SERVICES);
  if (!services) {
    return [...context.reader.catalog.staleGroups].filter(matters).map((group) => ({
      cause: 'api-service',
      message: `the API server of ${group} does not answer, and these credentials cannot read its APIService`,
      fix: `Have an administrator run: ${context.command('kubectl', 'get apiservices')}`,
    }));
  }
  const down = services.filter(
    (item) => conditionOf(item, 'Available')?.status === 'False' && matters(item.body?.spec.group),
  );
  return Promise.all(
    down.slice(0, most).map(async (item) => {
      const backend = await backendOf(context, item.body?.spec.service);
      const reason = backend.dead ? '' : `: ${excerpt(conditionOf(item, 'Available').message)}`;
      return {
        cause: 'api-service',
        message: `APIService ${item.name} is unavailable, which blocks every terminating namespace: it calls ${backend.text}${reason}`,
        fix: context.command('kubectl', `delete ${address(item)}`),
        risk: `${item.body?.spec.group} is no longer served, and what its server stores for deleted namespaces stays there.`,
        because: backend.because,
      };
    }),
  );
}
