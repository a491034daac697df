/** Common built-in kinds as `GROUP:NAME SHORT-NAMES`. A lock is worked out without discovery, so they are listed. */
const BUILT_IN = [
  ':configmap cm',
  ':namespace ns',
  ':persistentvolume pv',
  ':persistentvolumeclaim pvc',
  ':pod po',
  ':secret',
  ':service svc',
  ':serviceaccount sa',
  'apiextensions.k8s.io:customresourcedefinition crd crds',
  'apps:daemonset ds',
  'apps:deployment deploy',
  'apps:replicaset rs',
  'apps:statefulset sts',
  'autoscaling:horizontalpodautoscaler hpa',
  'batch:cronjob cj',
  'batch:job',
  'networking.k8s.io:ingress ing',
  'networking.k8s.io:networkpolicy netpol',
  'policy:poddisruptionbudget pdb',
  'rbac.authorization.k8s.io:clusterrole',
  'rbac.authorization.k8s.io:clusterrolebinding',
  'rbac.authorization.k8s.io:role',
  'rbac.authorization.k8s.io:rolebinding',
];

const CANONICAL = new Map(
  BUILT_IN.flatMap((row) => {
    const [group, name = '', ...short] = row.split(/[: ]/);
    const plural = `${name.replace(/y$/, 'ie').replace(/s$/, 'se')}s`;
    const suffixes = group ? ['', `.${group}`, `.v1.${group}`] : [''];
    return [name, plural, ...short].flatMap((word) => suffixes.map((suffix) => [word + suffix, name] as const));
  }),
);

/** `KIND/NAME` with one spelling for each common built-in kind. Any other kind is only put in lower case. */
export const canonicalRef = (ref: string): string =>
  ref.replace(/^[^/]+(?=\/)/, (kind) => CANONICAL.get(kind.toLowerCase()) ?? kind.toLowerCase());
