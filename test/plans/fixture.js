import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeRepository } from '../support/work.js';

/** A new repository in a shared Squad, with short ways to run the plan `p` there on the mock CLI. */
export function project(squad, files) {
  const cwd = join(squad.scratch.root, `repo ${randomUUID().slice(0, 8)}`);
  const git = makeRepository(squad, files, cwd);
  const list = (name, args) => squad.list(name, args, { cwd });
  const call = (operation, args, caller) => squad.call(operation, args, { cwd, ...caller });
  return {
    cwd,
    git,
    call,
    list,
    write: (path, content) => squad.write(join(cwd, path), content),
    read: (path) => readFileSync(join(cwd, path), 'utf8'),
    commit(path, content, message = `Change ${path}`) {
      squad.write(join(cwd, path), content);
      git('add', path);
      git('commit', '-m', message);
    },
    /** One turn of a new subagent in a worktree. */
    work: (task, options) => call('run', { cli: 'mock', worktree: true, task, ...options }, { isPerson: true }),
    json: (args) => squad.json(args, { cwd }),
    run: (args, options) => squad.run(args, { cwd, ...options }),
    add: (tasks, { defaults, ...more } = {}) =>
      call('plans.add', {
        plan: 'p',
        defaults: { cli: 'mock', acceptance: ['it works'], ...defaults },
        tasks,
        ...more,
      }),
    /** The tasks by id, once nothing more can run. */
    async settled() {
      const { tasks } = await call('plans.show', { plan: 'p', wait_ms: 170_000, until: 'rest', full: true });
      return Object.fromEntries(tasks.map((task) => [task.id, task]));
    },
    task: (task, wait_ms) => call('tasks.show', { plan: 'p', task, wait_ms }),
    decide: (action, task, note) => call('tasks.decide', { plan: 'p', task, action, note }),
    merged: () =>
      git('log', '--reverse', '--format=%s', '--grep=Squad-Accepted', 'squad/p/result').split('\n').filter(Boolean),
  };
}

export const statuses = (tasks) => Object.fromEntries(Object.values(tasks).map(({ id, status }) => [id, status]));

/** For `add`: tasks are merged as soon as their checks pass. */
export const UNATTENDED = { defaults: { accept: 'checks' } };
