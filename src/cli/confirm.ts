import { openSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { ReadStream } from 'node:tty';
import type { ClusterInfo, Plan } from '../client.ts';
import { count } from '../model/text.ts';
import { DEFAULT_UNDO_FOR, isUndo } from '../model/undo.ts';
import { renderPlan } from './render/plan.ts';
import { format, type Line, tell } from './terminal.ts';

/** Where an answer can be typed, if anywhere. Once stdin has carried the manifests, that is the terminal itself. */
export function openKeyboard(): ReadStream | undefined {
  if (!process.stderr.isTTY) return undefined;
  if (!process.stdin.readableEnded) return process.stdin.isTTY ? process.stdin : undefined;
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    // The process has no controlling terminal.
    return undefined;
  }
}

const isYes = (answer: string): boolean => /^y(es)?$/i.test(answer);

/** `ask` answers with an empty string for Ctrl-C and Ctrl-D, and throws once `signal` fires. */
async function withPrompt<Result>(
  keyboard: ReadStream,
  signal: AbortSignal | undefined,
  converse: (ask: (question: Line) => Promise<string>) => Promise<Result>,
): Promise<Result> {
  const prompt = createInterface({ input: keyboard.ref(), output: process.stderr });
  const closed = new Promise<undefined>((resolve) => prompt.once('close', resolve));
  try {
    return await converse(async (question) => {
      const asked = prompt.question(`${format([question], process.stderr)} `, { signal }).catch(() => undefined);
      const answer = await Promise.race([asked, closed]);
      if (answer === undefined) tell([]);
      signal?.throwIfAborted();
      return answer?.trim() ?? '';
    });
  } finally {
    prompt.close();
    keyboard.unref();
  }
}

function clustersOf({ cluster, sequence = [] }: Plan): ClusterInfo[] {
  const all = [cluster, ...sequence.flatMap((step) => step.cluster ?? [])];
  return [...new Map(all.map((each) => [`${each.name} ${each.server}`, each])).values()];
}

function actionOf({ objects, cloud }: Plan, target: { type: string }): string {
  const affected = objects.filter(({ action }) => action !== 'keep' && action !== 'skip').length;
  if (!isUndo(target))
    return `Delete ${count(affected, 'object')}${cloud.length > 0 ? ` and ${count(cloud.length, 'cloud resource')}` : ''}`;
  return target.discard
    ? `Erase the saved objects, and delete ${count(affected, 'held volume')}`
    : `Restore ${count(affected, 'object')}`;
}

/** Shows the plan and asks. Any other answer, Ctrl-C and Ctrl-D included, is a no. It throws once `signal` fires. */
export async function confirm(
  plan: Plan,
  keyboard: ReadStream,
  signal: AbortSignal,
  { target, offersUndo }: { target: { type: string }; offersUndo: boolean },
): Promise<'yes' | 'no' | 'undo'> {
  tell(...renderPlan(plan), []);
  const question: Line = [
    `${actionOf(plan, target)} on `,
    ...clustersOf(plan).flatMap(
      ({ name, server }, at): Line => [at > 0 ? ' and ' : '', ['bold', name], ` (${server})`],
    ),
    `? [y/N] (d for details${offersUndo ? `, u to allow an undo for ${DEFAULT_UNDO_FOR}` : ''})`,
  ];
  return withPrompt(keyboard, signal, async (ask) => {
    for (;;) {
      const answer = await ask(question);
      if (offersUndo && /^u(ndo)?$/i.test(answer)) return 'undo';
      if (!/^d(etails?)?$/i.test(answer)) return isYes(answer) ? 'yes' : 'no';
      tell([], ...renderPlan(plan, { wide: true }), []);
    }
  });
}

export const askYesOrNo = (question: string, keyboard: ReadStream): Promise<boolean> =>
  withPrompt(keyboard, undefined, async (ask) => isYes(await ask([`${question} [y/N]`])));
