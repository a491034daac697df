import { parseScope } from '../../../../clouds/arguments.ts';
import type { Cleanup } from '../../../../clouds/cleanup.ts';
import type { Context } from '../../../../clouds/powervs/kind.ts';
import { getInstance } from '../../../../clouds/powervs/resources/instances.ts';
import { clusterVpc } from '../../../../clouds/powervs/resources/vpc.ts';
import { ownWorkspaces } from '../../../../clouds/powervs/resources/workspace.ts';
import { openPowerVs } from '../../../../clouds/powervs/session.ts';
import { BlockedError } from '../../../../model/errors.ts';
import { ownershipRule } from './ownership.ts';
import { PowerVsScope } from './scope.ts';
import { stagesOf } from './stages.ts';

/** The workspace and the VPC have a region each, so finding one says nothing about where the other is. */
async function refuseEmptyRegions({ cloudInstanceId, zone, vpcRegion }: PowerVsScope, context: Context): Promise<void> {
  const [vpc, workspace] = await Promise.all([
    clusterVpc(context),
    cloudInstanceId ? getInstance(context, cloudInstanceId) : ownWorkspaces(context, []).then(([first]) => first),
  ]);
  const missing = [
    ...(workspace?.region_id === zone ? [] : [`no workspace in zone ${zone}`]),
    ...(vpc ? [] : [`no VPC in region ${vpcRegion}`]),
  ];
  if (missing.length === 0) return;
  throw new BlockedError({
    cause: 'cloud-region',
    message: `The cluster has ${missing.join(' and ')}, but only the default regions were searched.`,
    fix: 'State where the cluster was with --region, --zone, --vpc-region and --transit-gateway-location.',
  });
}

export const powervs: Cleanup = {
  async open(input, access, signal) {
    const scope = parseScope('PowerVS', PowerVsScope, input);
    return openPowerVs(
      {
        location: scope,
        ownership: ownershipRule(scope),
        stages: stagesOf(scope),
        verify: scope.regionDefaulted ? (context) => refuseEmptyRegions(scope, context) : undefined,
      },
      access,
      signal,
    );
  },
};
