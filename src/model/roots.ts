// What the targets that take one root, and the controller that watches those roots, must agree on.

export const ROOT_KINDS = {
  'kyma-module': { group: 'operator.kyma-project.io', kinds: ['ModuleReleaseMeta', 'ModuleTemplate'] },
  kubeblocks: { group: 'apps.kubeblocks.io', kinds: ['Cluster'] },
  appmesh: { group: 'appmesh.k8s.aws', kinds: ['Mesh', 'VirtualGateway'] },
};

/** Whether a Kyma root stands for a mandatory module. */
export function isMandatory({ kind, body }: { kind: string; body?: Record<string, unknown> }): boolean {
  const { mandatory } = (body?.spec ?? {}) as { mandatory?: unknown };
  return kind === 'ModuleTemplate' ? mandatory === true : !!mandatory;
}
