// Shows a plan, destroys exactly that plan, and follows the run.
//   node examples/destroy.ts NAMESPACE SELECTOR
import { type Request, Winddown } from 'winddown/client';

const [namespace, selector = ''] = process.argv.slice(2);
const winddown = new Winddown();
const request: Request = { target: { type: 'selector', namespace, selector } };

const plan = await winddown.plan(request);
for (const { action, kind, name } of plan.objects) console.log(`${action} ${kind}/${name}`);
if (plan.objects.some(({ dataLoss }) => dataLoss)) throw new Error('This plan loses data, so a person should see it');

// The run is refused if the plan is no longer the one above.
const run = await winddown.destroy({ ...request, expectPlan: plan.digest });
const status = await run.wait({
  until: ({ phase }) => phase === 'blocked',
  onProgress: ({ phase }) => console.error(`${run.name}: ${phase}`),
});

for (const { message, fix } of status.blockers) console.log(`${message}\n  ${fix}`);
console.log(status.phase);
process.exitCode = status.phase === 'succeeded' ? 0 : 1;
