import { createInterface } from 'node:readline/promises';
import type { Plan } from '../client.ts';
import { count } from '../model/text.ts';
import { renderPlan } from './render/plan.ts';
import { format, type Line, tell } from './terminal.ts';

export const isInteractive = (): boolean => !!process.stdin.isTTY && !!process.stderr.isTTY;

/** Shows the plan and asks. Anything but a yes, Ctrl-C and Ctrl-D included, is a no. */
export async function confirm(plan: Plan): Promise<boolean> {
  tell(...renderPlan(plan), []);
  const going = count(plan.objects.filter(({ action }) => action !== 'keep').length, 'object');
  const cloud = plan.cloud.length > 0 ? ` and ${count(plan.cloud.length, 'cloud resource')}` : '';
  const question: Line = [
    `Delete ${going}${cloud} on `,
    ['bold', plan.cluster.name],
    ` (${plan.cluster.server})? [y/N]`,
  ];
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => prompt.once('close', () => resolve('')));
  try {
    const asked = prompt.question(`${format([question], process.stderr)} `).catch(() => '');
    return /^y(es)?$/i.test((await Promise.race([asked, closed])).trim());
  } finally {
    prompt.close();
  }
}
