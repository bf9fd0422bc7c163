import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { installed } from '../../support/clis.js';
import { completed, execute, median, ms, quiet, withSquad } from '../tools.js';

/** OpenWorkflow takes at most 1,000 steps in a run. */
const COMPARED_STEPS = 900;
const LONG_RUN = 2050;
/** A step's cost is the mean over so many around it. */
const WINDOW = 100;
const ROUNDS = 7;
const KILLS = 5;

const COUNTING = `import { step } from 'squad-subagents/workflow';
export const meta = { name: 'counting', description: '' };
export default async function (steps) {
  const times = [];
  for (let count = 0; count <= steps; count++) times.push(await step('step ' + count, () => performance.now()));
  return times;
}`;
const TICKING = `export const meta = { name: 'ticking', description: '' };
for (let count = 0; count < 2000; count++) await step('step ' + count, () => count);
for (;;) await sleep(50);`;

/** From the death of a run's worker until the run has stored its next step, in its replacement. */
async function timeToGoOn(squad) {
  const { job_id } = await squad.call('workflows.run', { script: TICKING, background: true });
  const steps = async () => (await squad.call('jobs.show', { job_id })).step_counts.total;
  const beyond = async (count) => {
    while ((await steps()) <= count) await sleep(20);
  };
  await beyond(2001);
  const times = [];
  for (let kill = 0; kill < KILLS; kill++) {
    await sleep(Math.random() * 2500);
    process.kill((await squad.call('status')).workers[0].pid, 'SIGKILL');
    const diedAt = performance.now();
    // One more step may have been on its way to Redis.
    await beyond((await steps()) + 1);
    times.push(performance.now() - diedAt);
  }
  await squad.call('jobs.cancel', { job_id });
  return times;
}

export const measure = () =>
  withSquad({}, async (squad) => {
    squad.write('counting.js', COUNTING);
    const timesOf = async (args) => completed(await squad.call('workflows.run', { name: 'counting.js', args })).output;
    const perStep = (times, from, to) => (times[to] - times[from]) / (to - from);
    const rival = fileURLToPath(new URL('../openworkflow-main.js', import.meta.url));
    const [own, other, early, late] = [[], [], [], []];
    await timesOf(COMPARED_STEPS);
    for (let round = 0; round < ROUNDS; round++) {
      await quiet();
      own.push(perStep(await timesOf(COMPARED_STEPS), 0, COMPARED_STEPS));
      await quiet();
      other.push(
        Number(
          await execute(squad, [
            installed('node'),
            rival,
            join(squad.scratch.root, `${round}.db`),
            `${COMPARED_STEPS}`,
          ]),
        ),
      );
      await quiet();
      const times = await timesOf(LONG_RUN);
      early.push(perStep(times, 100 - WINDOW / 2, 100 + WINDOW / 2));
      late.push(perStep(times, 2000 - WINDOW / 2, 2000 + WINDOW / 2));
    }
    const goingOn = await timeToGoOn(squad);
    return [
      {
        work: "A workflow's trivial step, times faster than OpenWorkflow's on SQLite",
        measured: `${ms(median(own))} against ${ms(median(other))}`,
        ratio: median(other) / median(own),
        least: 1,
      },
      {
        work: 'Step 2,000, against step 100',
        measured: `${ms(median(late))} against ${ms(median(early))}`,
        ratio: median(late) / median(early),
        most: 1.5,
      },
      {
        work: `A run of 2,000 steps going again after its worker's death, the slowest of ${KILLS}, against 8 s`,
        measured: ms(Math.max(...goingOn)),
        ratio: Math.max(...goingOn) / 8000,
        most: 1,
      },
    ];
  });
