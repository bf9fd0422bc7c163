/** Real subagents that delegate. Only the models are scripted. */
import { describe, expect, test } from 'vitest';
import { settled, usingSquad } from '../hosts/host.js';
import { thenReport } from '../support/model/index.js';
import { programFile } from '../support/squad.js';
import { CLIS, squadWithFiveClis } from './five-clis.js';

const LEAD = 'You lead the work.';

describe('with only the server that Squad hands over', () => {
  const { models, connect, defineAgent } = squadWithFiveClis({ limits: { warm: 1 } });

  test.for(CLIS)('a read-only lead on %s delegates, and its child is read-only too', async (cli) => {
    const { call } = await connect();
    defineAgent('lead', 'maxDepth: 1\nprofile: readonly\ntools: read', LEAD);
    models[cli].script = usingSquad(function* () {
      const child = yield* settled('subagent', { cli: 'mock', task: '[say from below]' });
      return `${child.profile}: ${child.reply ?? child.error.message}`;
    });
    const job = await call('subagent', { agent: 'lead', cli, task: 'Hand it on.' });
    expect(job.error ?? job.reply).toBe('readonly: from below');
  });

  test.for([
    ['workspace', 'at depth 1 and may not delegate'],
    ['codex_workspace_auto', "use Squad's MCP tools, which run outside it"],
  ])('the squad command in a shell under %s says why it is refused', async ([profile, reason]) => {
    const { call } = await connect();
    models.codex.script = thenReport({
      shell: `'${process.execPath}' '${programFile('squad')}' run --no-stdin --cli mock hi`,
    });
    expect((await call('subagent', { cli: 'codex', profile, task: 'Hand it on.' })).reply).toContain(reason);
  });
});

describe('where the user has registered Squad too', () => {
  const { squad, models, connect, defineAgent } = squadWithFiveClis({ limits: { warm: 1, concurrency: 1 } });

  test.for(CLIS)('%s delegates one level down and is refused at the next', async (cli) => {
    expect(await squad.run(['install', cli, '--approve'])).toMatchObject({ code: 0 });
    const { call } = await connect();
    defineAgent('lead', 'maxDepth: 1', LEAD);
    defineAgent('deputy', 'maxDepth: 5');
    const lead = usingSquad(function* () {
      const child = yield* settled('subagent', { agent: 'deputy', cli, task: 'You are the child.' });
      return `The child said: ${child.reply ?? child.error.message}`;
    });
    const refused = { mcp: { server: 'squad', tool: 'subagent', input: { cli: 'mock', task: 'Too deep.' } } };
    models[cli].script = (request) => {
      if (!request.userTexts.join().includes('You are the child.')) return lead(request);
      if (JSON.stringify(request.body).includes(LEAD)) return 'I was given the role of my parent.';
      return request.toolResults[0] ?? refused;
    };

    const job = await call('subagent', { agent: 'lead', cli, task: 'Hand it on.' });

    expect(job.error ?? job.reply).toMatch(/^The child said: .*at depth 2 and may not delegate/s);
    expect(squad.mockLog('prompt')).toEqual([]);
  });
});
