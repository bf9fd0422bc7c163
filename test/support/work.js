/** Short ways to give a scratch Squad work on the mock CLI, and to see what became of it. */

import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { awaitChange } from '../../engine/core/await.ts';
import { keys } from '../../engine/store/keys.ts';
import { listKeepers } from '../../workers/keeper/keepers.ts';
import { eventually } from './fixtures.js';

export function workOf(squad) {
  const work = {
    run: (task, options) => squad.call('run', { cli: 'mock', task, ...options }),
    begin: (task, options) => work.run(task, { background: true, ...options }),
    send: ({ subagent_id }, message, options) =>
      squad.call('send', { subagent_id, message, soft_timeout_ms: 150_000, ...options }),
    queue: (job, message, options) => work.send(job, message, { wait: false, ...options }),
    result: ({ job_id }) => squad.call('subagents.wait', { job_id }),
    show: ({ job_id }) => squad.call('jobs.show', { job_id }),
    subagent: ({ subagent_id }) => squad.call('subagents.show', { subagent_id }),

    /** Follows a job's record until the check holds. */
    async until({ job_id }, check) {
      const engine = await squad.engine();
      let isFound = false;
      const job = await awaitChange(
        engine,
        await engine.store.require(keys.job(job_id)),
        (seen) => {
          isFound = check(seen);
          return isFound;
        },
        {},
      );
      if (!isFound) throw new Error(`${job_id} came to rest as ${job.state} first: ${job.error?.message}`);
      return job;
    },
    said: (job, text) => work.until(job, ({ output }) => output.tail.includes(text)),

    /** A `[wait]` directive that holds a turn until `open` is called. */
    gate() {
      const file = join(squad.scratch.root, `gate-${randomUUID()}`);
      return { file, wait: `[wait ${file}]`, open: () => writeFileSync(file, '') };
    },

    /** A shell command that leaves a child running, and the pid of that child once it does. */
    child() {
      const file = join(squad.work, `pid-${randomUUID()}`);
      const pid = () =>
        eventually(() => {
          if (!existsSync(file) || !readFileSync(file, 'utf8').endsWith('\n')) throw new Error('not yet started');
          return Number(readFileSync(file, 'utf8'));
        });
      return { command: `sleep 600 & echo $! > ${file}; wait`, pid };
    },

    /** What the mock logged in a subagent's conversation. */
    async log(job, event) {
      const { native_session_id } = await work.subagent(job);
      return squad.mockLog(event).filter(({ conversation }) => conversation === native_session_id);
    },
    prompts: async (job) => (await work.log(job, 'prompt')).map(({ text }) => text),
    keeper: async ({ subagent_id }) =>
      (await listKeepers(squad.home)).find((keeper) => keeper.subagent_id === subagent_id),
  };
  return work;
}

/** For `rejects.toMatchObject`. */
export const refusal = (code, message = '') => ({ code, message: expect.stringContaining(message) });

/** The most turns that the CLIs' own log shows open at once. */
export function mostAtOnce(log) {
  let open = 0;
  return Math.max(...log.map(({ event }) => (open += { prompt: 1, end: -1 }[event] ?? 0)));
}

/** Makes a directory a git repository with one commit of these files. Gives `git` for it. */
export function makeRepository(squad, files = { 'README.md': 'hello\n' }, directory = squad.work) {
  const git = (...args) => squad.git('-C', directory, ...args);
  for (const [path, content] of Object.entries(files)) squad.write(join(directory, path), content);
  git('init', '-b', 'main');
  git('add', '.');
  git('commit', '-m', 'first');
  return git;
}
