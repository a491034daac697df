import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Duration, toMs } from '../../src/model/duration.ts';
import { parseInput } from '../../src/model/input.ts';
import { damaged, readsOrRefuses, SEEDED } from '../support/fuzz.ts';

const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

it('adds up the parts of a duration', async () => {
  const amount = fc.stringMatching(/^\d{1,2}(\.\d{1,4})?$/);
  const parts = fc.array(fc.tuple(amount, fc.constantFrom(...Object.keys(UNITS))), { minLength: 1, maxLength: 3 });
  const property = fc.property(parts, (all) => {
    const sum = all.reduce((ms, [number, unit]) => ms + Number(number) * UNITS[unit], 0);
    expect(Math.abs(toMs(Duration.parse(all.flat().join(''))) - sum)).toBeLessThan(1.001);
  });
  await fc.assert(property, SEEDED);
});

it('takes nothing that a timer could not hold', async () => {
  const texts = damaged('1h30m5s', fc.constantFrom(...'-+.,_e 09dwyµ', '', '9'.repeat(400)));
  const read = (text: unknown) => {
    const ms = toMs(parseInput(Duration, text));
    expect(ms).toSatisfy((value) => Number.isInteger(value) && value >= 0 && value <= 365 * UNITS.d);
  };
  await readsOrRefuses(fc.oneof(texts, fc.jsonValue()), read, /unit|at most/);
});
