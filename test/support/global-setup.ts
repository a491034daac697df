import type { TestProject } from 'vitest/node';
import { type ControlPlaneAccess, startControlPlane } from './control-plane.ts';

declare module 'vitest' {
  interface ProvidedContext {
    controlPlane: ControlPlaneAccess;
  }
}

export default async function setup(project: TestProject) {
  const { server, ca, token, kubeconfig, auditLog, stop } = await startControlPlane({
    audit: true,
    onProgress: console.error,
  });
  project.provide('controlPlane', { server, ca, token, kubeconfig, auditLog });
  return stop;
}
