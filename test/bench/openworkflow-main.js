// Prints the milliseconds that one trivial step takes in OpenWorkflow on SQLite, with its own defaults. That needs Node 22.
import { OpenWorkflow } from 'openworkflow';
import { BackendSqlite } from 'openworkflow/sqlite';

const [file, steps] = process.argv.slice(2);
const backend = BackendSqlite.connect(file);
const client = new OpenWorkflow({ backend });
const counting = client.defineWorkflow({ name: 'counting' }, async ({ step }) => {
  const times = [];
  for (let count = 0; count <= Number(steps); count++)
    times.push(await step.run({ name: `step ${count}` }, () => performance.now()));
  return times;
});
const worker = client.newWorker();
await worker.start();
// The first run warms the process up, as Squad's worker has been.
for (const isMeasured of [false, true]) {
  const times = await (await counting.run()).result();
  if (isMeasured) console.log((times.at(-1) - times[0]) / Number(steps));
}
await worker.stop();
await backend.stop();
