import { randomUUID } from 'node:crypto';
import { Processes } from '../chaos/processes.js';
import { project } from '../plans/fixture.js';
import { eventually } from '../support/fixtures.js';

const FUNCTIONS = 'agent, ask, budget, log, parallel, phase, pipeline, plan, sh, sleep, step, subagent, workflow, z';

/** A script whose body begins on line 2. */
export const scriptOf = (body, name = 'test') =>
  `export const meta = { name: '${name}', description: 'For a test' };\n${body}`;

/** A module whose body begins on line 5. `top` stands on line 3. */
export const moduleOf = (body, { name = 'test', top = '' } = {}) =>
  `import { ${FUNCTIONS} } from 'squad-subagents/workflow';
export const meta = { name: '${name}', description: 'For a test' };
${top}
export default async function (args) {
${body}
}
`;

/** A new repository in a shared Squad, with short ways to run workflows there on the mock CLI. */
export function workshop(squad, files) {
  const repo = project(squad, files);
  const person = { isPerson: true };
  const start = (source, options, caller = person) =>
    repo.call('workflows.run', { cli: 'mock', ...source, ...options }, caller);
  const shop = {
    ...repo,
    start,
    script: (body, options, caller) => start({ script: scriptOf(body) }, options, caller),
    module(body, { top, ...options } = {}, caller = person) {
      repo.write('flow.ts', moduleOf(body, { top }));
      return start({ name: 'flow.ts' }, options, caller);
    },
    show: ({ job_id }) => repo.call('workflows.show', { job_id }),
    result: ({ job_id }) => repo.call('jobs.wait', { job_id }),
    rerun: ({ job_id }, options, caller = person) => repo.call('workflows.rerun', { job_id, ...options }, caller),
    answer: ({ choice_id }, selected) => repo.call('choices.resolve', { choice_id, selected }),
    /** The lines that its script has logged. */
    async log({ job_id }) {
      const { entries } = await repo.call('jobs.logs', { job_id });
      return entries.flatMap(({ type, text }) => (type === 'text' ? text.trimEnd().split('\n') : []));
    },
    /** Gives the run once the check holds for it. */
    until: (run, check) =>
      eventually(async () => {
        const now = await shop.show(run);
        if (!check(now)) throw new Error(`not yet: ${now.state} ${now.error?.message} ${JSON.stringify(states(now))}`);
        return now;
      }),
    /** A word for the prompts of one test, and those that the mock was given with it, without their directives. */
    tag: randomUUID().slice(0, 8),
    heard: () =>
      squad
        .mockLog('prompt')
        .map(({ text }) =>
          text
            .split('\n')[0]
            .replace(/\[.*?\]/g, '')
            .trim(),
        )
        .filter((text) => text.startsWith(shop.tag))
        .map((text) => text.slice(shop.tag.length).trim()),
    /** The processes that work in this repository, of these programs. */
    processes: (...roles) => new Processes(repo.cwd).list(...roles),
  };
  return shop;
}

export const states = ({ steps }) => steps.map(({ label, state }) => `${label}: ${state}`);
