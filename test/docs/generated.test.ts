import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { generatedPages } from '../../scripts/docs/pages.ts';

it.for(Object.entries(generatedPages()))('%s matches the code', ([path, text]) => {
  expect(readFileSync(path, 'utf8'), 'Run `npm run docs`').toBe(text);
});
