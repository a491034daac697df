import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Cluster, CrdOptions } from './cluster.ts';

/**
 * Installs the CRDs of another project. If WINDDOWN_UPSTREAM_CRDS names a folder, they are the real ones, from every
 * YAML file in its subfolder `set` but `example.yaml`. Otherwise they are the schemaless `standIns`.
 * Several test files may install the same set on one cluster.
 */
export async function installUpstreamCrds(cluster: Cluster, set: string, standIns: CrdOptions[]): Promise<void> {
  const root = process.env.WINDDOWN_UPSTREAM_CRDS;
  if (!root) {
    await Promise.all(standIns.map((crd) => cluster.installCrd(crd)));
    return;
  }
  const files = readdirSync(join(root, set)).filter((file) => file.endsWith('.yaml') && file !== 'example.yaml');
  await Promise.all(files.map((file) => cluster.apply(readFileSync(join(root, set, file), 'utf8'))));
}
