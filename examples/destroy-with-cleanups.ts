// Destroys a preview's namespace, along with what examples/worker.ts knows how to clean up.
//   TEMPORAL_ADDRESS=localhost:7233 node examples/destroy-with-cleanups.ts PREVIEW
import { destroy } from 'winddown/client';

const [preview = ''] = process.argv.slice(2);

const run = await destroy({
  target: { type: 'namespace', name: preview },
  cleanups: [
    { name: 'dns', scope: { preview } },
    { name: 'archive', scope: { preview } },
  ],
  autoApprove: true,
});
const receipt = await run.wait();

console.log(JSON.stringify(receipt, null, 2));
process.exitCode = receipt.phase === 'succeeded' ? 0 : 1;
