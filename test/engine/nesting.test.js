import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { treeMarker } from '../../workers/keeper/protocol.ts';
import { findTree } from '../../workers/processes/tree.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { refusal, workOf } from '../support/work.js';

const SQUAD = `${process.execPath} ${programFile('squad')}`;

function nestingSquad(limits) {
  const squad = ownSquad({ config: { limits } });
  squad.write(squad.home.path('agents/lead.md'), '---\ncli: mock\nmaxDepth: 2\n---\nDelegate.');
  return { squad, work: workOf(squad) };
}

test('parents that wait for children do not deadlock one slot, and go no deeper than an ancestor allows', async () => {
  const { squad, work } = nestingSquad({ concurrency: 1 });
  // Without its variables, a command is still known by the process that it descends from.
  squad.write(
    'task.txt',
    `[shell env -u SQUAD_TREE -u SQUAD_SUBAGENT_ID ${SQUAD} run --agent lead --file task.txt 2>&1]`,
  );
  const job = await work.run(`[shell ${SQUAD} run --agent lead --file task.txt]`, { agent: 'lead' });
  expect(job.reply).toContain('at depth 3 and may not delegate');
  const [grandchild, child, root] = await squad.list('subagents.list');
  expect([root, child, grandchild].map(({ parent_id }) => parent_id)).toEqual([null, root.id, child.id]);
});

test('a subagent directs only those that it started, no wider than itself, and only during its turn', async () => {
  const { squad, work } = nestingSquad({});
  const gate = work.gate();
  const [parent, plain] = await Promise.all(
    [{ agent: 'lead', profile: 'prompt' }, {}].map((options) => work.begin(`[say begun] ${gate.wait}`, options)),
  );
  await work.said(parent, 'begun');
  const as = ({ subagent_id }, operation, args) => squad.call(operation, args, { subagentId: subagent_id });

  await expect(as(plain, 'run', { cli: 'mock', task: 'x' })).rejects.toMatchObject(refusal('depth_limit'));
  await expect(as(parent, 'run', { cli: 'mock', task: 'x', profile: 'workspace' })).rejects.toThrow('too wide');
  const child = await as(parent, 'run', { cli: 'mock', task: '[write a.txt x]' });
  expect(child).toMatchObject({ profile: 'prompt', state: 'parked', session_id: parent.session_id });
  expect(child.notices.join()).toContain("within its parent's level, prompt");
  await expect(
    as(parent, 'choices.resolve', { choice_id: child.choice.choice_id, selected: child.choice.options[0].id }),
  ).rejects.toThrow('may not grant');
  for (const [who, target] of [
    [parent, parent],
    [child, parent],
    [parent, plain],
  ]) {
    await expect(as(who, 'send', { subagent_id: target.subagent_id, message: 'x' })).rejects.toThrow('may not send to');
    await expect(as(who, 'subagents.wait', { job_id: target.job_id })).rejects.toThrow('may not wait for');
  }
  gate.open();
  await work.result(parent);
  await expect(as(parent, 'run', { cli: 'mock', task: 'x' })).rejects.toThrow('turn has ended');
});

test('a mock that always delegates to five copies of itself stops at the limits, and cancelling the root leaves nothing', async () => {
  const { squad, work } = nestingSquad({ subagents_per_tree: 12 });
  const refusals = join(squad.work, 'refusals.txt');
  const task = `[shell ${SQUAD} run --agent lead --cli mock,mock,mock,mock,mock --concurrency 5 --background --file task.txt 2>>${refusals}; echo >>done.txt; sleep 600]`;
  squad.write('task.txt', task);
  const root = await work.begin(task, { agent: 'lead' });
  await eventually(() => expect(readFileSync(join(squad.work, 'done.txt'), 'utf8')).toHaveLength(11));
  expect(readFileSync(refusals, 'utf8')).toMatch(/more than 12 subagents/);
  expect(readFileSync(refusals, 'utf8')).toMatch(/may not delegate further/);

  await squad.call('jobs.cancel', { job_id: root.job_id });
  await eventually(async () =>
    expect((await squad.list('jobs.list')).map(({ state }) => state)).toEqual(Array(11).fill('cancelled')),
  );
  expect([...findTree(treeMarker(squad.home))]).toEqual([]);
});
