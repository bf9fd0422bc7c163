/** The tour's jobs. Every line under a command comes from the job's own record. */

import type { JobResult } from '../../client/engine.ts';
import type { Squad } from '../../client/index.ts';
import { SquadError } from '../../engine/base/index.ts';
import type { Tone } from '../terminal/paint.ts';

const ALIAS = 'tour';
const STEP_TIMEOUT_MS = 60_000;

export type Say = (text?: string, tone?: Tone) => void;

export async function tour(squad: Squad, say: Say, signal: AbortSignal): Promise<JobResult[]> {
  const jobs: JobResult[] = [];
  const type = (command: string) => say(`   $ squad ${command}`, 'cyan');
  const show = (text: string, tone?: Tone) => say(text.trim().replace(/^/gm, '   '), tone);
  const heading = (text: string) => say(`\n${jobs.length + 1}. ${text}`, 'bold');

  const reach = async (state: 'completed' | 'parked', { job_id }: JobResult) => {
    const job = await squad.jobs.wait({ job_id, timeout_ms: STEP_TIMEOUT_MS }, { signal });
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
    return squad.send({ alias: ALIAS, message, wait: false });
  };

  heading('Hand over a task. It is stored as a job before anything runs.');
  const task = 'Rename the config loader';
  type(`run --cli mock --alias ${ALIAS} '${task}'`);
  finish(await reach('completed', await squad.run({ task, cli: 'mock', alias: ALIAS, background: true })));

  heading('Follow up. The conversation goes on, so it knows what it was told before.');
  finish(await reach('completed', await send('[history]')));

  heading('Have it fail once. Squad waits a moment and retries in the same conversation.');
  const retried = await reach('completed', await send('[fail 500 x1] Update the imports'));
  const { history } = await squad.jobs.show({ job_id: retried.job_id });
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
    await squad.choices.resolve({ choice_id, selected });
  }
  finish(await reach('completed', parked));

  await squad.subagents.stop({ alias: ALIAS, close: true });
  return jobs;
}
