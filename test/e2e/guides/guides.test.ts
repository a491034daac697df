import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it } from 'vitest';
import { openGuide } from './support/guide.ts';

// Each guide has a file of its name in scenes/, which sets the scene and checks the cluster between commands.
it.concurrent.for(readdirSync('docs/guides').map((file) => basename(file, '.md')))(
  'every command in the guide %s does what the guide shows',
  { timeout: 300_000 },
  async (name, context) => {
    const guide = await openGuide(`docs/guides/${name}.md`);
    const { follow } = await import(`./scenes/${name}.ts`);
    await follow(guide, context);
    expect(guide.notRun()).toEqual([]);
  },
);
