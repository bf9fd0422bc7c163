/** Named agents and batches with the real CLIs, through the MCP shim. Only the models are scripted. */
import { expect, test } from 'vitest';
import { gate } from '../support/model/index.js';
import { CLIS, squadWithFiveClis } from './five-clis.js';

const { squad, models, connect, defineAgent } = squadWithFiveClis({ limits: { warm: 1 } });

test('one call runs three CLIs at once, and each repairs a reply that does not fit the schema', async () => {
  const { call } = await connect();
  const three = ['pi', 'claude', 'codex'];
  const together = gate();
  for (const cli of three) {
    models[cli].script = ({ prompt }) =>
      prompt.includes('could not be used')
        ? `Sorry.\n\`\`\`json\n{"name": "${cli}"}\n\`\`\``
        : { text: '{"name": 1}', hold: together.opened };
  }
  const asked = three.map((cli) => models[cli].waitFor(({ prompt }) => prompt.includes('Name yourself')));
  void Promise.all(asked).then(together.release);

  const { results } = await call('subagent', {
    tasks: three.map((cli) => ({ cli, task: 'Name yourself' })),
    concurrency: 3,
    output_schema: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
  });

  expect(results).toMatchObject(three.map((cli) => ({ cli, status: 'completed', output: { name: cli } })));
  for (const cli of three) {
    expect(models[cli].requests.at(-1)).toMatchObject({
      prompt: expect.stringContaining('/name must be string'),
      assistantTexts: ['{"name": 1}'],
    });
  }
});

test.for(CLIS)('scout on %s writes neither with its write tool nor with its shell', async (cli) => {
  const { call } = await connect();
  const path = `${squad.work}/by-${cli}.txt`;
  const steps = [{ write: { path, content: 'written\n' } }, { shell: `echo written > ${path}` }];
  models[cli].script = () => steps.shift() ?? 'I tried.';

  const job = await call('subagent', { agent: 'scout', cli, task: 'Write a file.' });

  expect(job).toMatchObject({ status: 'completed', reply: 'I tried.', profile: expect.stringContaining('readonly') });
  expect(squad.git('status', '--porcelain')).toBe('');
});

const OFFERED = {
  claude: ['Grep', 'Read', 'WebFetch', 'Write'],
  opencode: ['edit', 'grep', 'read', 'webfetch', 'write'],
  pi: ['grep', 'read', 'write'],
};

test.for(CLIS)("an agent's text and its tools, in Claude Code's spelling, reach %s", async (cli) => {
  const { call } = await connect();
  defineAgent('scribe', 'tools: Read, Grep, Write, WebFetch\nmodel: inherit', 'You keep the ledger of quinces.');
  const path = `${squad.work}/ledger-${cli}.txt`;
  const steps = [{ write: { path, content: 'one quince\n' } }];
  models[cli].script = () => steps.shift() ?? 'Noted.';

  const first = await call('subagent', { agent: 'scribe', cli, task: 'Note a quince.' });
  // A CLI that takes no list of tools has to ask.
  expect(first.status).toBe(OFFERED[cli] ? 'completed' : 'choice_requested');
  for (const { choice_id } of first.choices ?? []) await call('resolve_choice', { choice_id, selected: 'allow' });
  const job = await call('wait_subagent', { job_id: first.job_id });

  expect(job).toMatchObject({ status: 'completed', reply: 'Noted.' });
  expect(squad.git('clean', '--force')).toBe(`Removing ledger-${cli}.txt`);
  const { system, userTexts, tools } = models[cli].requests.at(-1);
  expect(cli === 'kimi' ? userTexts[0] : system).toContain('You keep the ledger of quinces.');
  if (OFFERED[cli]) expect(tools.toSorted()).toEqual(OFFERED[cli]);
  else expect(job.notices.join('\n')).toContain('cannot be limited to the tools of scribe');
  if (cli === 'opencode') expect(job.notices.join('\n')).toContain('one permission for edit and write');
});

test.for([
  ['opencode', 'scripted/'],
  ['kimi', ''],
  ['pi', 'scripted/'],
])('list_subagent_types has the models of %s', async ([cli, provider]) => {
  const { call } = await connect();
  const [{ model_discovery }] = (await call('list_subagent_types', { cli })).available_subagents;
  expect(model_discovery).toMatchObject({
    default_model: `${provider}m1`,
    reasoning_efforts: expect.arrayContaining(['high']),
    models: expect.arrayContaining([expect.objectContaining({ id: `${provider}m2` })]),
  });
});
