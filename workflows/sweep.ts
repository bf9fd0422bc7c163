import { agent, log, phase, pipeline, type StepError, subagent, z } from 'squad-subagents/workflow';

export const meta = {
  name: 'sweep',
  description: 'A scout lists the places that need one change. Each is changed in a worktree, checked and merged',
  phases: [{ title: 'Scout' }, { title: 'Change' }],
};

export const input = z.object({
  task: z.string().min(1).describe('The change that every place needs'),
  checks: z.array(z.string()).default([]).describe('Commands that each change must pass by itself'),
  limit: z.int().min(1).default(50).describe('With more places than this, nothing is changed'),
  commit: z.boolean().default(false).describe('Commit each change'),
});

const place = z.object({
  path: z.string().describe('A file or a folder'),
  what: z.string().describe('What must change there'),
});

export default async function ({ task, checks, limit, commit }: z.infer<typeof input>) {
  phase('Scout');
  const ask =
    'List every place that needs this change. Places that must change together are one, and no file is in two.';
  const { places } = await agent(`${ask}\n\n${task}`, {
    agent: 'scout',
    label: 'scout',
    schema: z.object({ places: z.array(place) }),
  });
  if (places.length > limit)
    throw new Error(`The scout found ${places.length} places, and limit is ${limit}. Narrow the task, or raise limit.`);
  log(`${places.length} places`);

  async function change({ path, what }: z.infer<typeof place>, mayRetry = true): Promise<string[]> {
    const worker = subagent({ worktree: true, label: path });
    await worker.send(`${task}\n\nDo this in ${path} only, since others see to the rest: ${what}`, {
      checks,
      label: path,
    });
    try {
      const { changed_files } = await worker.apply({ commit });
      await worker.discard();
      return changed_files;
    } catch (error) {
      if (!mayRetry || (error as StepError).code !== 'apply_conflict') throw error;
      // Another place's change has touched the same lines. A new worktree starts with that in it.
      await worker.discard();
      return change({ path, what }, false);
    }
  }

  phase('Change');
  const results = await pipeline(places, (each) => change(each));
  return {
    merged: places.flatMap(({ path }, index) =>
      results[index]?.length ? [{ path, changed_files: results[index] }] : [],
    ),
    unchanged: places.filter((_, index) => results[index]?.length === 0).map(({ path }) => path),
    failed: places.filter((_, index) => results[index] === null).map(({ path }) => path),
  };
}
