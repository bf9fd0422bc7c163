/** A long-lived client, as an MCP server is: it runs the engine's operations for its parent, and may be killed. */

import { resolveChoice } from '../../engine/api/choices.ts';
import { cancelJob, showJob } from '../../engine/api/jobs.ts';
import { getPlan } from '../../engine/api/plans.ts';
import { delegate } from '../../engine/api/run.ts';
import { sendMessage } from '../../engine/api/send.ts';
import { waitForSubagent } from '../../engine/api/wait.ts';
import { problemOf } from '../../engine/base/errors.ts';
import { Home } from '../../engine/base/home.ts';
import { scopes } from '../../engine/model/scopes.ts';
import { addTasks } from '../../engine/plans/add.ts';
import { applyPlan } from '../../engine/plans/apply.ts';
import { decideTask } from '../../engine/plans/update.ts';
import { explainStoreError } from '../../engine/store/connection.ts';
import { keys } from '../../engine/store/keys.ts';
import { openClient, processCaller } from '../../workers/client.ts';

/** No operation shows which processor has a job, so the measurements read the records. */
const probes = {
  async owners({ store }) {
    const running = await store.newest(keys.jobs(scopes.all, 'running'), keys.job, { limit: 1000 });
    return Object.fromEntries(running.flatMap(({ id, attempt }) => (attempt ? [[id, attempt.owner]] : [])));
  },
  jobIds: ({ store }) => store.redis.zrange(keys.jobs(scopes.all), 0, -1),
  slotsHeld: ({ store, host }) => store.redis.smembers(keys.slots(host)),
};

const plans = { addTasks, getPlan, decideTask, applyPlan };
const calls = { delegate, sendMessage, waitForSubagent, resolveChoice, cancelJob, showJob, ...plans, ...probes };
const home = Home.of(process.env);
const caller = processCaller(home);
let client;

function connected() {
  const forget = () => {
    client = undefined;
  };
  client ??= openClient(home, { env: process.env, notify() {} }).then(
    (opened) => {
      void opened.stack.stopped.then(forget);
      return opened;
    },
    (error) => {
      forget();
      throw error;
    },
  );
  return client;
}

process.on('disconnect', () => process.exit(0));
process.on('message', async ({ id, name, args }) => {
  let engine;
  try {
    ({ engine } = await connected());
    process.send({ id, value: await calls[name](engine, caller, args) });
  } catch (error) {
    process.send({ id, refusal: problemOf(engine && name in probes ? explainStoreError(engine.store, error) : error) });
  }
});
