// Writes the reference pages that are generated from the code.

import { writeFileSync } from 'node:fs';
import { generatedPages } from './pages.ts';

for (const [path, text] of Object.entries(generatedPages()))
  writeFileSync(new URL(`../../${path}`, import.meta.url), text);
