import { describe, expect, it } from 'vitest';
import { Catalog } from '../../src/kube/discovery.ts';
import { digestOf } from '../../src/planning/digest.ts';
import { identify, kindAliasesIn } from '../../src/targets/identity.ts';
import { Request } from '../../src/targets/request.ts';

const cluster = { id: 'id', server: 'https://cluster', name: 'test', namespace: 'default' };
const served = (name: string, resource: string, kind: string, ...shortNames: string[]) => ({
  metadata: { name },
  versions: [{ version: 'v1', resources: [{ resource, responseKind: { kind }, scope: 'Namespaced', shortNames }] }],
});
const catalog = new Catalog([
  {
    items: [
      served('', 'configmaps', 'ConfigMap', 'cm'),
      served('', 'services', 'Service'),
      served('apps', 'deployments', 'Deployment', 'deploy'),
      served('networking.k8s.io', 'ingresses', 'Ingress', 'ing'),
      served('networking.k8s.io', 'networkpolicies', 'NetworkPolicy', 'netpol'),
      served('serving.knative.dev', 'services', 'Service', 'ksvc'),
    ],
  },
]);
function identityOf(target: object) {
  const request = Request.parse({ target });
  return identify(request, cluster, catalog.resolveAll(kindAliasesIn(request.target)));
}
const ofRef = (ref: string) => identityOf({ type: 'objects', refs: [ref] });

it.for([
  ['cm/x', 'ConfigMap/x'],
  ['configmaps/x', 'configmap/x'],
  ['deploy/x', 'deployments.apps/x'],
  ['ing/x', 'ingresses.v1.networking.k8s.io/x'],
  ['netpol/x', 'networkpolicies/x'],
  ['ksvc/x', 'services.serving/x'],
  ['Widget/x', 'widget/x'],
])('takes %s and %s for one request', ([one, other]) => {
  expect(ofRef(one)).toEqual(ofRef(other));
});

it.for([
  ['cm/x', 'secret/x'],
  ['cm/x', 'cm/X'],
  ['constructor/x', 'toString/x'],
  ['service/x', 'services.serving.knative.dev/x'],
])('lets %s and %s run side by side', ([one, other]) => {
  expect(ofRef(one).lock).not.toBe(ofRef(other).lock);
});

it.for([
  ['inventory', 'configmap/x'],
  ['kyma-module', 'moduletemplate/x'],
])('gives %s x and %s one lock, but not one run, as they may be different objects', ([type, name]) => {
  const [bare, spelled] = [identityOf({ type, name: 'x' }), identityOf({ type, name })];
  expect(bare.lock).toBe(spelled.lock);
  expect(bare.scope).not.toBe(spelled.scope);
});

it('takes a Mesh for the same from any namespace', () => {
  const mesh = identityOf({ type: 'appmesh', name: 'x', namespace: 'a' });
  expect(identityOf({ type: 'appmesh', name: 'mesh/x', namespace: 'b' })).toEqual(mesh);
  expect(identityOf({ type: 'appmesh', name: 'virtualgateway/x', namespace: 'a' }).lock).not.toBe(mesh.lock);
});

it('takes two spellings of an inventory, or of the kinds of a selector, for one request', () => {
  expect(identityOf({ type: 'inventory', name: 'cm/x' })).toEqual(
    identityOf({ type: 'inventory', name: 'configmaps/x' }),
  );
  const selecting = (...kinds: string[]) => identityOf({ type: 'selector', selector: 'a=b', kinds });
  expect(selecting('cm', 'deploy')).toEqual(selecting('Deployment', 'configmaps'));
  expect(selecting('cm').lock).not.toBe(selecting('deploy').lock);
});

it('does not let a request join one that looks for dependents elsewhere', () => {
  const dependents = [{ kind: 'cm', match: { label: 'shop' } }];
  const kinds = { shop: { resource: 'shops.example.com', namespaced: false } };
  const within = (namespace?: string) =>
    identify(Request.parse({ target: { type: 'objects', refs: ['shop/x'], dependents, namespace } }), cluster, kinds);
  expect(within('default').lock).toBe(within().lock);
  expect(within('default').scope).not.toBe(within().scope);
});

it('takes a selector of kinds outside namespaces for the same from any namespace', () => {
  const kinds = { shop: { resource: 'shops.example.com', namespaced: false } };
  const from = (namespace: string, ...only: string[]) =>
    identify(Request.parse({ target: { type: 'selector', selector: 'a=b', kinds: only, namespace } }), cluster, kinds);
  expect(from('a', 'shop')).toEqual(from('b', 'shop'));
  expect(from('a', 'shop', 'cm').lock).not.toBe(from('b', 'shop', 'cm').lock);
});

// The first release (28db918) computed every value below, so never update one. With another lock, a repeated request
// starts a second run beside an open one. With another scope it conflicts with that run, and with another digest an
// approval that the user has stored no longer works.
describe('the lock, scope and digest of the first release', () => {
  const objects = [
    { uid: 'b', action: 'delete' },
    { uid: 'a', action: 'keep' },
    { uid: 'c', action: 'await' },
    { uid: 'd', action: 'delete', churns: true },
  ];
  function hashesOf(input: object, plan: object = {}, lateCloud = []) {
    const request = Request.parse(input);
    const kinds = catalog.resolveAll(kindAliasesIn(request.target));
    const { lock, scope } = identify(request, cluster, kinds);
    const digest = digestOf({ request, cluster, kinds, objects, cleanups: [], cloud: [], ...plan } as never, lateCloud);
    return `${lock} ${scope} ${digest}`;
  }

  const manifest = { apiVersion: 'v1', kind: 'ConfigMap', name: 'x' };
  const otherManifest = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'b', name: 'y', source: 'app.yaml:3' };
  const dependents = [
    { kind: 'cm', match: { label: 'shop' } },
    { kind: 'deploy', match: { field: 'spec.shop' }, allNamespaces: true, action: 'await', order: 2 },
  ];
  const everyOption = {
    keep: ['secret', 'cm/y'],
    ignoreKeep: ['helm'],
    cascade: 'foreground',
    deleteVolumes: true,
    allowUnread: true,
    allowCollateral: true,
    allowManaged: true,
    cloudProfile: 'production',
    cleanups: [{ name: 'dns', scope: { zone: 'example.com' } }],
    pin: { uid: 'root' },
  };

  it.for([
    [
      { type: 'namespace', name: 'x' },
      '8383656fbfba 5445ee44f54cc67c 9004631aa270c9d4',
      '8383656fbfba 83e5a66dbafa2846 f91b95a6492d9078',
    ],
    [
      { type: 'objects', refs: ['cm/x'] },
      '48af7530fb23 4c6a4a308fd00b79 41e0b1b259e0500d',
      '48af7530fb23 cb1db76ba89efa9f 721c48d3cbd2b7c6',
    ],
    [
      { type: 'selector', selector: 'a=b' },
      'a099c0e49c93 e097c83f1de88a54 c52dbd45bc06abc2',
      'a099c0e49c93 b9bb576550c73148 95e5dd682e70dc15',
    ],
    [
      { type: 'manifests', objects: [manifest] },
      'c2eec36c2320 59c99f8393977d11 c1d6b26dc1a4d996',
      'c2eec36c2320 ee8d4cdc91bf6417 a72a5e5cd52d62c5',
    ],
    [
      { type: 'helm', name: 'x' },
      '833c191ac303 1be2db4b70dadfda b5a92bc43225cf0f',
      '833c191ac303 3fa2a4ffb22c9559 ac7a852598ac12a2',
    ],
    [
      { type: 'inventory', name: 'x' },
      '18c64c1980a5 0ec3c7505c5a6f59 77aac22ec8d9e998',
      '18c64c1980a5 ba2af7cf754d1901 1c50efa7bb91be45',
    ],
    [
      { type: 'kubeblocks', name: 'x' },
      '4784fc571913 78bf2afbf215f1ca d2da3230ea17585d',
      '4784fc571913 08b8ca579ad4953d cf570f71f755e1b5',
    ],
    [
      { type: 'kyma-module', name: 'x' },
      '7a9ae045d980 152f56f7afb05e25 dffbed4ee30f27f7',
      '7a9ae045d980 0386ed90aec63b3e 6ca18dab7358420b',
    ],
    [
      { type: 'appmesh', name: 'x' },
      'c1c4e8c9d54c 388663ed4bb6c585 152e159b8cedbe36',
      'c1c4e8c9d54c a338e8643edc0c60 7be6e7381d6f2fe1',
    ],
    [
      { type: 'kapp', name: 'x' },
      '9bef997fabf8 8dd97c1bef026aae 6439e64a16d973fa',
      '9bef997fabf8 a889eba1c95821a7 2b2cd3902522d73c',
    ],
    [
      { type: 'olm', name: 'x' },
      '1d027c98ea65 5b97b0c8c923d3c2 d6ca44b23361530e',
      '1d027c98ea65 55827b3b3b079de3 bb35767f979b7373',
    ],
    [
      { type: 'hypershift', platform: 'aws', name: 'x' },
      'd322f53ccd18 38245d3a68416bcc c631927d2f118b54',
      'd322f53ccd18 26d62de7a90b0787 c38c603ec64ad98a',
    ],
    [
      { type: 'eks', name: 'x', region: 'us-east-1' },
      '9f02fe3d9b7e 660307dc114c6b30 305f1a8b26f22fe1',
      '9f02fe3d9b7e 4cc817069e1f080a 4e42b5ac8e27dfb4',
    ],
  ] as const)('stay the same for %j, with no option and with all of them', ([target, plain, withOptions]) => {
    expect(hashesOf({ target })).toBe(plain);
    expect(hashesOf({ target, ...everyOption })).toBe(withOptions);
  });

  const hosted = { type: 'hypershift', name: 'x', namespace: 'a', infraId: 'x-1' };
  it.for([
    [
      { type: 'objects', namespace: 'a', refs: ['deploy/y', 'widget/x'] },
      'a50f35bf480c 6047b29ea59f8a01 855b658f04e7597f',
    ],
    [{ type: 'objects', refs: ['cm/x'], dependents }, 'a62e26cd1dec 4eea02e6512818d5 34094ab69b96e5d6'],
    [
      { type: 'objects', refs: ['cm/x'], finalizer: 'example.com/cleanup' },
      '6d08bbe29c63 4c9c00b109589155 ab4501161cc31cc4',
    ],
    [
      { type: 'selector', selector: 'a=b', namespace: 'a', kinds: ['deploy', 'cm'] },
      '9bb68654242d 7688a18b13aec79d d83e8109e2be50c9',
    ],
    [{ type: 'selector', selector: 'a=b', allNamespaces: true }, 'cc88e1b70a42 36936b9c135fe5a0 7b261b510f94ba30'],
    [
      { type: 'manifests', namespace: 'a', objects: [otherManifest, manifest] },
      '4d6b51d54c29 823aa2b0bc51cbc9 9b968d4fa7244d8c',
    ],
    [
      { type: 'manifests', objects: [{ ...manifest, annotations: { 'winddown.dev/keep': 'true' } }] },
      'c2eec36c2320 59c99f8393977d11 c1d6b26dc1a4d996',
    ],
    [{ type: 'helm', name: 'x', noHooks: true }, '833c191ac303 bb0d587a55cff113 459994c2f580930e'],
    [{ type: 'helm', name: 'x', noHooks: false, keepHistory: false }, '833c191ac303 1be2db4b70dadfda b5a92bc43225cf0f'],
    [
      { type: 'helm', name: 'x', namespace: 'a', noHooks: true, keepHistory: true },
      'bb2f208338cc 21499235f631efc8 6ec438a8ac2a4ad5',
    ],
    [
      { type: 'inventory', name: 'cm/x', namespace: 'a', policy: 'adopt', pruneTo: [otherManifest, manifest] },
      'cd2cc3780c86 5bc3f41e1aefabf6 c255d803875ab9a3',
    ],
    [
      { type: 'kubeblocks', name: 'x', namespace: 'a', takeOver: true },
      'a22976580afa fb69f14256afd8a0 84f6662c5d023fc4',
    ],
    [
      { type: 'kyma-module', name: 'moduletemplate/x', namespace: 'a', takeOver: true },
      '55d324e980fe baa4bbdaa6323490 80976cf7f3f6450a',
    ],
    [
      { type: 'appmesh', name: 'mesh/x', deleteMembers: true, takeOver: true },
      'c1c4e8c9d54c 38a3a8c7cecfd3e1 c49cd2da3b57141d',
    ],
    [{ type: 'appmesh', name: 'virtualgateway/x', namespace: 'a' }, '7804720ed19b 26fa5bafa1b1a1fe 17174d1d82ba611b'],
    [
      { ...hosted, platform: 'none', force: true, clusterGracePeriod: '5m', destroyCloudResources: false },
      '622f19d9c221 9c8044554ab24898 e8bc664f121a3c18',
    ],
    [
      {
        ...hosted,
        platform: 'aws',
        region: 'us-east-1',
        baseDomain: 'example.com',
        baseDomainPrefix: 'p',
        preserveIam: true,
        awsInfraGracePeriod: '5m',
        secretCreds: 'aws',
        roleArn: 'arn:aws:iam::1:role/x',
        privateZonesInClusterAccount: true,
      },
      '622f19d9c221 f92f40c70d2540ac d28c6b12ea2e242c',
    ],
    [
      {
        ...hosted,
        platform: 'azure',
        location: 'eastus',
        dnsZoneRgName: 'dns',
        resourceGroupName: 'group',
        preserveResourceGroup: true,
      },
      '622f19d9c221 b25cb77a036ddb5d 8e3140222197989a',
    ],
    [
      {
        ...hosted,
        platform: 'powervs',
        region: 'us-south',
        baseDomain: 'example.com',
        resourceGroup: 'group',
        zone: 'dal10',
        vpcRegion: 'us-east',
        transitGatewayLocation: 'us-south',
        vpc: 'vpc',
        cloudInstanceId: 'workspace',
        transitGateway: 'gateway',
      },
      '622f19d9c221 e22f1998d47dc378 3039107ccfc0f471',
    ],
  ] as const)("stay the same with the target's own options: %j", ([target, expected]) => {
    expect(hashesOf({ target })).toBe(expected);
  });

  const target = { type: 'namespace', name: 'x' };
  it.for([
    ['keep', '8383656fbfba 9d846692123e9922 082a161ac843cf0e'],
    ['ignoreKeep', '8383656fbfba 9dcd848b74bf6b4e c79aebdf27de1dc1'],
    ['cascade', '8383656fbfba 85edf51b38958513 e284d4a9f25434a4'],
    ['deleteVolumes', '8383656fbfba 9fb0ab9c08ffb44e b8bc18edc4dc7a42'],
    ['allowUnread', '8383656fbfba 82f52e454ac33dd5 c2cdb316fc550eff'],
    ['allowCollateral', '8383656fbfba 398d45a4375631f3 bd0099009602eed7'],
    ['allowManaged', '8383656fbfba 2b2250abadf8a4ed 940244d73e026beb'],
    ['cloudProfile', '8383656fbfba b7dc3eb8c2995a6e 9f83bb01d3b0064c'],
    ['cleanups', '8383656fbfba 8a4023d00c0917b5 efc9c0ba91a8596a'],
    ['pin', '8383656fbfba ef842fff915d4320 d5626b7d8a2eda41'],
  ])('stay the same with %s alone', ([option, expected]) => {
    expect(hashesOf({ target, [option]: everyOption[option] })).toBe(expected);
  });

  it('do not depend on how a run is approved or how long it waits', () => {
    const options = { autoApprove: true, expectPlan: 'digest', hold: '1h', gracePeriod: '1m', giveUpAfter: 'never' };
    expect(hashesOf({ target, ...options })).toBe(hashesOf({ target }));
  });

  it('stay the same for a plan with cloud resources', () => {
    const cleanups = [{ provider: 'aws', scope: { infraId: 'x-1', region: 'us-east-1' } }];
    const cloud = [
      { provider: 'aws', type: 's3-bucket', id: 'registry', data: true },
      { provider: 'aws', type: 'vpc', id: 'vpc-1' },
    ];
    const late = [{ provider: 'aws', type: 'volume', id: 'vol-1', data: true }];
    expect(hashesOf({ target }, { cleanups, cloud })).toBe('8383656fbfba 5445ee44f54cc67c f3a4c745df109c2f');
    expect(hashesOf({ target }, { cleanups, cloud }, late)).toBe('8383656fbfba 5445ee44f54cc67c e4eefb8bcfada40b');
  });
});
