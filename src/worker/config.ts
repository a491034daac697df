import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { NotifySettings, Receiver } from '../activities/notify/receivers.ts';
import { readIntegrations } from '../files/integrations.ts';
import { readSettings } from '../files/read.ts';
import { textOrVariable } from '../files/variables.ts';
import type { Env } from '../kube/kubeconfig.ts';
import type { UserIntegration } from '../model/integration.ts';
import { NamespaceGlob } from '../model/policy.ts';
import { ProfileName } from '../model/request.ts';
import type { WorkerProfiles } from './profiles.ts';
import type { UndoOptions } from './undo.ts';

/** Reads a worker's settings from YAML or JSON. Paths are relative to the file. */
export async function readWorkerConfig(
  file: string,
  env: Env = process.env,
): Promise<WorkerProfiles & NotifySettings & { integrations?: UserIntegration[]; undo?: UndoOptions }> {
  const Text = z.string().min(1);
  const Path = Text.transform((path) => resolve(dirname(file), path));
  const Value = textOrVariable(env);
  const Cluster = z.strictObject({
    kubeconfig: Path.optional(),
    context: Text.optional(),
    trustedNamespaces: z.array(NamespaceGlob).optional(),
  });
  const Cloud = z.strictObject({
    env: z.record(Text, Value).default({}),
    files: z.record(Text, Path).default({}),
  });
  const Bucket = z.strictObject({
    name: Text,
    prefix: Text.optional(),
    endpoint: z.url().optional(),
    region: Text.optional(),
    credentials: z.strictObject({ accessKeyId: Value, secretAccessKey: Value }).optional(),
  });
  const Undo = z.strictObject({ folder: Path.optional(), bucket: Bucket.optional(), key: Value });
  const Notify = Receiver.extend({
    url: Value.pipe(Receiver.shape.url),
    secret: Value.pipe(Receiver.shape.secret.unwrap()).optional(),
  });
  const { integrations, ...profiles } = await readSettings(
    file,
    z.strictObject({
      clusters: z.record(ProfileName, Cluster).optional(),
      clouds: z.record(ProfileName, Cloud).optional(),
      integrations: z.array(Path).optional(),
      undo: Undo.optional(),
      notify: z.array(Notify).optional(),
      baseUrl: NotifySettings.shape.baseUrl,
    }),
  );
  if (!integrations) return profiles;
  return { ...profiles, integrations: (await readIntegrations(integrations)).map(({ integration }) => integration) };
}
