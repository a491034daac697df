import type { Catalog, ResourceType } from '../../kube/discovery.ts';
import { codeOf } from '../../kube/errors.ts';
import type { Item } from '../../kube/item.ts';
import { waitFor } from '../../kube/track.ts';
import type { StepCall, StepResult } from '../../model/activity-calls.ts';
import type { Blocker } from '../../model/blocker.ts';
import { BlockedError } from '../../model/errors.ts';
import { type Fix, fixWithCommand } from '../../model/fix.ts';
import { shortHash } from '../../model/hash.ts';
import { describe } from '../../model/ref.ts';
import { HOOK_RUN_ANNOTATION, type StepOf } from '../../model/steps.ts';
import { address } from '../../model/text.ts';
import { enforceLimitsOnHook } from '../../planning/limits/enforce.ts';
import { isWorkload } from '../../planning/observe/kinds.ts';
import { reasonToSpare } from '../../planning/replan/unplanned.ts';
import type { IntegrationStepContext } from '../step-contract.ts';
import { type Hook, holdsData, hooksOf, reuses, runsToCompletion } from './hooks.ts';
import { decodeRelease } from './release.ts';
import { hookRunning, isRunningHook, resultOf } from './running-hooks.ts';

const WAYS_ON = 'run the same destroy again, or with --no-hooks';

const failure = (message: string, fix: Fix): StepResult => ({
  fatal: true,
  blockers: [{ cause: 'hook-failed', message, ...fix }],
});

/** The hooks of one event, in one run. */
class Hooks {
  readonly #context: IntegrationStepContext;
  readonly #call: StepCall;
  readonly #catalog: Catalog;
  readonly #event: string;
  readonly #runAndEvent: string;
  readonly all: Hook[];

  constructor(context: IntegrationStepContext, call: StepCall, catalog: Catalog, event: string, record: Item) {
    this.#context = context;
    this.#call = call;
    this.#catalog = catalog;
    this.#event = event;
    this.#runAndEvent = `${call.run.name}/${event}`;
    // A name that the server made up could not be found again after a crash.
    this.all = hooksOf(record, decodeRelease(record), event, catalog).map((hook) =>
      hook.generated ? { ...hook, name: hook.name.slice(0, 58) + shortHash([this.#runAndEvent, hook.index], 5) } : hook,
    );
  }

  async start(hook: Hook): Promise<StepResult> {
    const existing = await this.#find(hook);
    if (existing && this.#isOurs(existing)) return { done: true };
    if (existing && !existing.deletionTimestamp) {
      if (isRunningHook(existing)) throw new BlockedError(hookRunning(existing));
      // The plan deletes any earlier hook object that may be replaced, except one that this run made for its other event.
      const replaceable = this.#isOfThisRun(existing) && hook.has('before-hook-creation');
      const stays = holdsData(existing) || !!(await this.#reasonToSpare(existing));
      if (stays && !runsToCompletion(hook)) return { done: true };
      if (reuses(hook, existing)) return { done: await this.#update(hook, existing) };
      if (stays || !replaceable) {
        throw new BlockedError({
          cause: 'hook-exists',
          message: `${describe(existing)} is in the way of the ${this.#event} hook of that name, and may not be replaced`,
          ...fixWithCommand('If it can be deleted', 'winddown', `destroy ${address(existing)}`),
        });
      }
    }
    if (existing && !(await this.#remove(existing))) return this.#stillThere(existing);
    await this.#create(hook);
    return { done: true };
  }

  async await(hook: Hook): Promise<StepResult> {
    const { kube } = this.#context;
    const found = await this.#find(hook);
    const ended = (item: Item | undefined): boolean => !item || !!resultOf(item);
    const { item } = found && this.#isOurs(found) ? await waitFor(kube, found, ended, this.#call.patienceMs) : {};
    kube.signal?.throwIfAborted();
    const which = `${this.#event} hook ${describe(hook)}`;
    if (!item)
      return failure(`${which} was deleted before winddown saw it succeed`, {
        fix: `See what it did, then ${WAYS_ON}.`,
      });

    const result = resultOf(item);
    if (result === 'succeeded') return { done: true };
    if (!result) {
      if (!this.#call.overdue) return {};
      const because = await this.#context.explainUnfinished(item);
      const blocker: Blocker = {
        cause: 'hook',
        message: `${which} has not finished`,
        fix: `To continue without the hooks, run winddown cancel ${this.#call.run.name}, then the same destroy with --no-hooks.`,
        risk: 'What the hooks do, such as a backup or a cleanup, is skipped.',
        because,
      };
      return { blockers: [blocker] };
    }
    const earlier = this.all.slice(0, this.all.indexOf(hook)).filter((each) => each.has('hook-succeeded'));
    const { notes } = await this.tidy(hook.has('hook-failed') ? [...earlier, hook] : earlier);
    const retry = `Fix the cause, then ${WAYS_ON}.`;
    const fix = hook.has('hook-failed')
      ? { fix: retry }
      : fixWithCommand(`${retry} To see why it failed`, 'kubectl', `logs ${address(item)}`);
    return { ...failure(`${which} failed`, fix), notes };
  }

  /** Deletes what this run created for these hooks, last first. */
  async tidy(hooks: Hook[]): Promise<StepResult> {
    const notes: string[] = [];
    let lingering: Item | undefined;
    for (const hook of hooks.toReversed()) {
      const item = await this.#find(hook);
      if (!item || !this.#isOurs(item)) continue;
      const reason = item.deletionTimestamp ? undefined : await this.#reasonToSpare(item);
      if (reason) notes.push(`hook ${describe(item)} is left: ${reason}`);
      else if (!(await this.#remove(item))) lingering ??= item;
    }
    return { ...(lingering ? await this.#stillThere(lingering) : { done: true }), notes };
  }

  #isOurs(item: Item): boolean {
    return item.annotations[HOOK_RUN_ANNOTATION] === this.#runAndEvent;
  }

  #isOfThisRun({ annotations }: Item): boolean {
    return !!annotations[HOOK_RUN_ANNOTATION]?.startsWith(`${this.#call.run.name}/`);
  }

  #reasonToSpare(item: Item): Promise<string | undefined> {
    return reasonToSpare(this.#context.kube, this.#context.executionPlan, item, (each) => this.#isOfThisRun(each));
  }

  async #find({ namespace, name, ...kind }: Hook): Promise<Item | undefined> {
    const type = this.#catalog.find(kind);
    return type && this.#context.kube.get({ ...type, namespace, name });
  }

  async #create(hook: Hook): Promise<void> {
    const { body, name, namespace } = hook;
    const annotations = { ...body.metadata.annotations, [HOOK_RUN_ANNOTATION]: this.#runAndEvent };
    const metadata = { ...body.metadata, name, namespace: namespace || undefined, annotations };
    await this.#send(hook, (type) => this.#context.kube.create(type, namespace, { ...body, metadata }));
  }

  /** Returns whether it was still there. It is not annotated as this run's, so it is deleted only if the plan shows that. */
  async #update(hook: Hook, existing: Item): Promise<boolean> {
    // This run's other event has made it from the same manifest.
    if (this.#isOfThisRun(existing)) return true;
    const { labels, annotations } = hook.body.metadata;
    const patch = { ...hook.body, metadata: { labels: labels ?? undefined, annotations } };
    return !!(await this.#send(hook, (type) => this.#context.kube.patch({ ...existing, ...type }, () => patch)));
  }

  /** Sends a hook's manifest, in the API version that it is written in. */
  async #send<Result>(hook: Hook, write: (type: ResourceType) => Promise<Result>): Promise<Result> {
    const type = this.#catalog.find(hook);
    const cannot = (why: string, fix: string): BlockedError =>
      new BlockedError({ cause: 'hook', message: `cannot create hook ${describe(hook)}: ${why}`, fix });
    const skip = 'Cancel the run, and destroy with --no-hooks.';
    if (!type) throw cannot('the cluster does not serve its kind', skip);
    try {
      return await write({ ...type, version: hook.body.apiVersion.split('/').at(-1) });
    } catch (error) {
      // The server quotes what it finds invalid, and a release's contents must stay out of history.
      if (codeOf(error) !== 400 && codeOf(error) !== 422) throw error;
      throw cannot(
        'the API server rejects it',
        `To see why: helm get hooks, then kubectl create --dry-run=server. ${skip}`,
      );
    }
  }

  /** Returns whether it was seen gone. A Job goes only after its Pods, so that two never run at once. */
  async #remove(item: Item): Promise<boolean> {
    const { kube } = this.#context;
    if (!item.deletionTimestamp) {
      const propagation = isWorkload(item) ? 'Foreground' : 'Background';
      if ((await kube.delete(item, { resourceVersion: item.resourceVersion, propagation })) === 'changed') return false;
    }
    return (await waitFor(kube, item, (now) => !now, this.#call.patienceMs)).held;
  }

  async #stillThere(item: Item): Promise<StepResult> {
    return this.#call.overdue ? { blockers: await this.#context.explain([item]) } : {};
  }
}

export async function runHook(
  context: IntegrationStepContext,
  { record, event, stage, index }: StepOf<'hook'>,
  call: StepCall,
): Promise<StepResult> {
  context.touched();
  const [stored, catalog] = await Promise.all([context.kube.getPinned(record), context.kube.catalog()]);
  if (!stored) {
    return failure(`${describe(record)} was deleted before its ${event} hooks had run`, {
      fix: 'Delete what is left by name.',
    });
  }
  const hooks = new Hooks(context, call, catalog, event, stored);
  if (stage === 'tidy') return hooks.tidy(hooks.all.filter((each) => each.has('hook-succeeded')));
  const due = hooks.all.find((each) => each.index === index);
  // Helm itself has run it since the plan.
  if (!due) return { done: true };
  enforceLimitsOnHook(context.executionPlan, record, due);
  context.waitingFor = () => describe(due);
  return hooks[stage](due);
}
