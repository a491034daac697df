import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { chmod, mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import { type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { messageOf } from '../model/errors.ts';
import type { Checksum, Release } from './program-sources.ts';

/** Writes the release's program to `target`, whose name it must share. Nothing is unpacked before its checksum is verified. */
export async function downloadRelease(
  release: Release,
  checksum: Checksum,
  target: string,
  onProgress: (line: string) => void,
): Promise<void> {
  const download = `${target}.download`;
  const dispatcher = new EnvHttpProxyAgent();
  onProgress(`Downloading ${release.url}`);
  await mkdir(dirname(target), { recursive: true });
  try {
    const algorithm = checksum.slice(0, checksum.indexOf(':'));
    const digest = await save(await get(release.url, dispatcher), download, algorithm, onProgress);
    if (`${algorithm}:${digest}` !== checksum)
      throw new Error(`${release.url} has the checksum ${algorithm}:${digest}, but should have ${checksum}`);
    if (release.member) {
      const strip = release.member.split('/').length - 1;
      const members = release.licence ? [release.member, release.licence] : [release.member];
      await extract({ file: download, cwd: dirname(target), strip, preserveOwner: false }, members);
    } else {
      await rename(download, target);
    }
    await chmod(target, 0o755);
  } finally {
    await Promise.all([rm(download, { force: true }), dispatcher.destroy()]);
  }
}

async function get(url: string, dispatcher: Dispatcher): Promise<Response> {
  const response = await fetch(url, { dispatcher }).catch((error: Error) => {
    throw new Error(`${url} is unreachable: ${messageOf(error.cause ?? error)}`, { cause: error });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

/** Returns the digest of what it saved, and reports each quarter. */
async function save(
  response: Response,
  path: string,
  algorithm: string,
  onProgress: (line: string) => void,
): Promise<string> {
  const hash = createHash(algorithm);
  const total = Number(response.headers.get('content-length'));
  let received = 0;
  let reported = 0;
  async function* measured(): AsyncGenerator<Uint8Array> {
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      received += chunk.length;
      const percent = total ? Math.min(100, 25 * Math.floor((4 * received) / total)) : 0;
      if (percent > reported) onProgress(`  ${percent}% of ${Math.ceil(total / 1e6)} MB`);
      reported = percent;
      yield chunk;
    }
  }
  await pipeline(measured, createWriteStream(path));
  return hash.digest('hex');
}
