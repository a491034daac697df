// The cloud-specific part of a HostedCluster's spec, with all that the real CRD requires.
import { ACCOUNT, REGION } from '../../support/aws/cloud.ts';
import { groupId, SUBSCRIPTION } from '../../support/azure/state.ts';
import { accountId } from '../../support/powervs/state.ts';

const each = (keys: string, value) => Object.fromEntries(keys.split(' ').map((key) => [key, value]));

export function awsSpec({ account = ACCOUNT, dns = {} } = {}) {
  const roles =
    'controlPlaneOperatorARN imageRegistryARN ingressARN kubeCloudControllerARN networkARN nodePoolManagementARN storageARN';
  const rolesRef = each(roles, `arn:aws:iam::${account}:role/component`);
  return { dns: { baseDomain: 'example.test', ...dns }, platform: { type: 'AWS', aws: { region: REGION, rolesRef } } };
}

export function azureSpec(resourceGroup: string) {
  const vnetID = `${groupId('network')}/providers/Microsoft.Network/virtualNetworks/vnet`;
  const identities = 'cloudProvider disk file imageRegistry ingress network nodePoolManagement';
  const azure = {
    location: 'westeurope',
    resourceGroup,
    subscriptionID: SUBSCRIPTION,
    tenantID: 'tenant',
    vnetID,
    subnetID: `${vnetID}/subnets/default`,
    securityGroupID: `${groupId('network')}/providers/Microsoft.Network/networkSecurityGroups/nsg`,
    azureAuthenticationConfig: {
      azureAuthenticationConfigType: 'WorkloadIdentities',
      workloadIdentities: each(identities, { clientID: SUBSCRIPTION }),
    },
  };
  return { platform: { type: 'Azure', azure } };
}

export function powerVsSpec({ scope, spec }) {
  const secrets =
    'imageRegistryOperatorCloudCreds ingressOperatorCloudCreds kubeCloudControllerCreds nodePoolManagementCreds storageOperatorCloudCreds';
  const powervs = {
    ...each(secrets, { name: 'creds' }),
    accountID: accountId,
    cisInstanceCRN: spec.cisCrn,
    region: scope.region,
    zone: scope.zone,
    resourceGroup: scope.resourceGroup,
    serviceInstanceID: spec.specServiceInstanceId,
    subnet: { name: 'dhcp' },
    vpc: { name: spec.specVpcName, region: scope.vpcRegion },
  };
  return {
    dns: { baseDomain: scope.baseDomain, privateZoneID: spec.cisZoneId },
    platform: { type: 'PowerVS', powervs },
  };
}
