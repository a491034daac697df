import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import { InputError, messageOf } from '../model/errors.ts';
import { parseFrom } from '../model/input.ts';
import { LIMITS } from '../model/limits.ts';
import { parseManifests } from '../model/manifests.ts';
import type { ManifestObject } from '../model/targets.ts';
import { parseDocuments } from '../model/yaml.ts';

const STDIN = '-';

export const labelOf = (path: string): string => (path === STDIN ? 'stdin' : path);

/** A file, or stdin for `-`. It stops reading at the size limit. */
async function readText(path: string, mostBytes: number = LIMITS.manifestBytes): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of path === STDIN ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 })) {
      bytes += chunk.length;
      if (bytes > mostBytes) throw new Error(`it is larger than the limit of ${mostBytes / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    if (text.includes('\0')) throw new Error('it is not UTF-8 text');
    return text;
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new InputError(`cannot read ${labelOf(path)}: ${missing ? 'there is no such file' : messageOf(error)}`);
  }
}

/** A file that holds one YAML or JSON document, such as a request. A repeated key would drop a setting, so it is an error. */
export async function readDocument(path: string): Promise<unknown> {
  const documents = parseDocuments(await readText(path), labelOf(path), { uniqueKeys: true });
  if (documents.length !== 1) throw new InputError(`${labelOf(path)} must hold one document, not ${documents.length}`);
  return documents[0]?.value;
}

/** A configuration file. An error names the file and the field. */
export async function readSettings<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.infer<Schema>> {
  return parseFrom(labelOf(path), schema, await readDocument(path));
}

async function filesAt(path: string, recursive: boolean): Promise<string[]> {
  if (path === STDIN || !(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const entries = await readdir(path, { recursive, withFileTypes: true });
  return entries
    .filter((entry) => !entry.isDirectory() && /^[^.].*\.(ya?ml|json)$/i.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

/** The objects that files, folders or stdin (`-`) name. There may be none. */
export async function readManifests(paths: string[], { recursive = false } = {}): Promise<ManifestObject[]> {
  let objects: ManifestObject[] = [];
  for (const path of paths) {
    if (/^https?:\/\//.test(path))
      throw new InputError(`${path}: URLs are not fetched. Download it, or pipe it to -f -`);
    const parts: ManifestObject[][] = [objects];
    let total = objects.length;
    for (const file of await filesAt(path, recursive)) {
      const part = parseManifests(await readText(file), labelOf(file));
      total += part.length;
      if (total > LIMITS.objects) throw new InputError(`${path}: more than the limit of ${LIMITS.objects} objects`);
      parts.push(part);
    }
    objects = parts.flat();
  }
  return objects;
}
