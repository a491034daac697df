import type { Integration } from '../../model/integration.ts';

const own = (kind: string): string => `${kind}.gateway.networking.k8s.io`;

export const gatewayApi: Integration = {
  name: 'gateway-api',
  description: 'The Gateways and routes of the Gateway API, which have load balancers and DNS records',
  sources: [{ repository: 'kubernetes-sigs/gateway-api', file: 'config/crd/experimental', version: '4564255ac' }],
  teardown: {
    // Many implementations put no finalizer on these.
    deletes: [
      {
        objects: { kind: ['Gateway', 'HTTPRoute', 'GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute'].map(own) },
        stage: 'routes',
      },
    ],
  },
};
