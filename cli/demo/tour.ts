/** The tour's jobs. Every line under a command comes from the job's own record. */

import { resolveChoice } from '../../engine/api/choices.ts';
import { showJob } from '../../engine/api/jobs.ts';
import { delegate } from '../../engine/api/run.ts';
import { sendMessage } from '../../engine/api/send.ts';
import { stopSubagent } from '../../engine/api/stop.ts';
import type { JobResult } from '../../engine/api/views/job.ts';
import { awaitResult, jobToWaitFor } from '../../engine/api/wait.ts';
import { SquadError } from '../../engine/base/errors.ts';
import type { Tone } from '../terminal/paint.ts';
import type { Stage } from './stage.ts';

const ALIAS = 'tour';
const STEP_TIMEOUT_MS = 60_000;

export type Say = (text?: string, tone?: Tone) => void;

export async function tour({ engine, caller }: Stage, say: Say): Promise<JobResult[]> {
  const jobs: JobResult[] = [];
  const type = (command: string) => say(`   $ squad ${command}`, 'cyan');
  const show = (text: string, tone?: Tone) => say(text.trim().replace(/^/gm, '   '), tone);
  const heading = (text: string) => say(`\n${jobs.length + 1}. ${text}`, 'bold');

  const reach = async (state: 'completed' | 'parked', { job_id }: JobResult) => {
    const waitOptions = { timeoutMs: STEP_TIMEOUT_MS, signal: caller.signal };
    const job = await awaitResult(engine, caller, await jobToWaitFor(engine, caller, job_id), waitOptions);
    if (job.state === state) return job;
    const cause = job.error ? `: ${job.error.message}` : '.';
    throw new SquadError(
      'internal_error',
      `The tour's job is ${job.state}, not ${state}${cause}`,
      'Run `squad demo` again.',
    );
  };
  const finish = (job: JobResult) => {
    show(job.reply ?? '');
    jobs.push(job);
  };
  const send = (message: string) => {
    type(`send ${ALIAS} '${message}'`);
    return sendMessage(engine, caller, { alias: ALIAS, message, wait: false });
  };

  heading('Hand over a task. It is stored as a job before anything runs.');
  const task = 'Rename the config loader';
  type(`run --cli mock --alias ${ALIAS} '${task}'`);
  finish(
    await reach('completed', await delegate(engine, caller, { task, cli: 'mock', alias: ALIAS, background: true })),
  );

  heading('Follow up. The conversation goes on, so it knows what it was told before.');
  finish(await reach('completed', await send('[history]')));

  heading('Have it fail once. Squad waits a moment and retries in the same conversation.');
  const retried = await reach('completed', await send('[fail 500 x1] Update the imports'));
  const { history } = await showJob(engine, caller, { job_id: retried.job_id });
  for (const [index, { end, cause }] of history.entries()) {
    show(`attempt ${index + 1}: ${end}${cause ? ` (${cause})` : ''}`, cause ? 'yellow' : 'dim');
  }
  finish(retried);

  heading('Have it ask. The job parks, through restarts too, until somebody answers.');
  const parked = await reach('parked', await send('[ask Keep the old name as an alias? | yes | no] Done'));
  for (const { choice_id, question, options } of parked.choices) {
    show(`${parked.state}: ${question} (${options.map(({ label }) => label).join(', ')})`, 'yellow');
    const selected = options[0]?.id;
    type(`choices resolve ${choice_id} ${selected}`);
    await resolveChoice(engine, caller, { choice_id, selected });
  }
  finish(await reach('completed', parked));

  await stopSubagent(engine, caller, { alias: ALIAS, close: true });
  return jobs;
}
