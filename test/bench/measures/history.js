import { FlowProducer } from 'bullmq';
import { keys } from '../../../engine/store/keys.ts';
import { drainOutbox } from '../../../engine/store/outbox.ts';
import { UNTIL_PROMOTED_MS } from '../../../engine/store/queue-delivery.ts';
import { choiceQueueName } from '../../../engine/store/queue-names.ts';
import { completed, interleaved, median, ms, quiet, withSquad } from '../tools.js';

const [FINISHED, PARKED, CHUNK] = [100_000, 10_000, 1000];
/** As many as a listing shows, so that both stores have the same to read. */
const LISTED = 50;

export const measure = () =>
  withSquad({}, (empty) =>
    withSquad({}, async (full) => {
      await fill(full);
      const send = async (squad) => completed(await squad.call('send', { alias: 'a', message: 'hi' }));
      for (const squad of [empty, full]) {
        completed(await squad.call('run', { cli: 'instant', alias: 'a', task: 'hi' }));
        for (let turn = 0; turn < LISTED; turn++) await send(squad);
      }
      const works = {
        Send: send,
        '`jobs ls`': (squad) => squad.list('jobs.list'),
        'A reconciler pass': (squad) => squad.engine().then(({ store, host }) => drainOutbox(store, host)),
      };
      const rows = [];
      for (const [name, work] of Object.entries(works)) {
        await quiet();
        const [small, large] = (
          await interleaved([() => work(empty), () => work(full)], { rounds: 400, warmUp: 100 })
        ).map(median);
        rows.push({
          work: `${name} with 100,000 finished and 10,000 parked jobs, against an empty store`,
          measured: `${ms(large)} against ${ms(small)}`,
          ratio: large / small,
          most: 1.3,
        });
      }
      return rows;
    }),
  );

/** Copies of one real finished job and one real parked one, with their messages, indexes and places in BullMQ. */
async function fill(squad) {
  const { store } = await squad.engine();
  const real = (task) => squad.call('run', { cli: 'mock', task }).then(({ job_id }) => store.require(keys.job(job_id)));
  const [finished, parked] = [await real('hi'), await real('[choice Which? | a | b]')];
  const [subagent, choice] = [
    await store.require(keys.subagent(parked.subagent_id)),
    await store.require(keys.choice(parked.choices[0].id)),
  ];
  const flows = new FlowProducer({ connection: store.redis });
  for (let first = 0; first < FINISHED + PARKED; first += CHUNK) {
    const writes = store.redis.pipeline();
    const waiting = [];
    for (let number = first; number < first + CHUNK; number++) {
      const job = {
        ...(number < FINISHED ? finished : parked),
        id: `job_${number.toString(16).padStart(14, '0')}`,
        message_id: `msg_${number}`,
      };
      const index = (keyOf, id) => job.scopes.map((scope) => writes.zadd(keyOf(scope), number, id));
      if (job.state === 'parked') {
        const id = `ch_${number}`;
        Object.assign(job, { subagent_id: `sub_${number}`, choices: [{ ...parked.choices[0], id }] });
        writes.set(
          keys.subagent(job.subagent_id),
          JSON.stringify({ ...subagent, id: job.subagent_id, mailbox: [job.id] }),
        );
        writes.set(keys.choice(id), JSON.stringify({ ...choice, id, job_id: job.id }));
        index(keys.subagents, job.subagent_id);
        index((scope) => keys.choices(scope, 'pending'), id);
        const child = {
          name: 'question',
          queueName: choiceQueueName(job.host),
          opts: { jobId: id, delay: UNTIL_PROMOTED_MS },
        };
        waiting.push({ name: 'turn', queueName: job.queue, opts: { jobId: job.id }, children: [child] });
      }
      writes.set(keys.job(job.id), JSON.stringify(job)).set(keys.text(job.message_id), 'hi');
      writes.rpush(
        keys.timeline(job.session_id),
        JSON.stringify({ id: job.message_id, session_id: job.session_id, kind: 'main_to_sub' }),
      );
      index(keys.jobs, job.id);
      index((scope) => keys.jobs(scope, job.state), job.id);
    }
    await writes.exec();
    if (waiting.length > 0) await flows.addBulk(waiting);
  }
}
