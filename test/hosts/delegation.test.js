import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { scriptedCli, settled, usingSquad } from './host.js';

/** Writes the word that it is given, and later recalls it from what its CLI sends as history. */
const scribe =
  (path) =>
  ({ prompt, userTexts, toolResults }) => {
    const word = /the word (\w+)/.exec(userTexts.join('\n'))?.[1] ?? 'nothing';
    if (prompt.includes('Which')) return `It was ${word}.`;
    return toolResults.length > 0 ? 'Written.' : { write: { path, content: `${word}\n` } };
  };

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('%s delegates to %s, which edits a file and remembers it', async (hostName, cli) => {
  const squad = ownSquad();
  squad.git('init');
  squad.git('commit', '--allow-empty', '-m', 'Begin');
  const note = join(squad.work, 'note.txt');
  await scriptedCli(squad, cli, scribe(note));
  const main = await scriptedCli(squad, hostName);
  await main.registerShim();

  let failure;
  const said = await main.host(function* () {
    const first = yield* settled('subagent', { cli, alias: 'scribe', task: 'Write down the word quince.' });
    const second = yield* settled('send_to_subagent', { alias: 'scribe', message: 'Which was it?' });
    failure = yield* settled('subagent', { cli: 'mock', task: '[fail 401]' });
    return `${first.reply} ${second.reply}`;
  });

  expect(said).toBe('Written. It was quince.');
  expect(readFileSync(note, 'utf8')).toBe('quince\n');
  expect(squad.git('status', '--porcelain')).toBe('?? note.txt');
  expect(failure).toMatchObject({ status: 'failed', error: { code: 'auth_required' } });
  expect(JSON.stringify(main.model.requests[0].body)).toContain('Squad hands work to other coding CLIs');
  expect(await squad.json(['sessions', 'ls'])).toMatchObject([{ main_peer_id: hostName, subagent_count: 2 }]);
});

test('promise 6: claude delegates to codex, whose second turn meets a usage limit, and pi finishes that request', async () => {
  const squad = ownSquad();
  squad.git('init');
  const note = join(squad.work, 'note.txt');
  const resets_at = Math.floor(Date.now() / 1000) + 3600;
  const limit = { error: { status: 429, body: { error: { type: 'usage_limit_reached', resets_at } } } };
  await scriptedCli(squad, 'codex', (request) => (request.prompt.includes('medlar') ? limit : scribe(note)(request)));
  const fallback = await scriptedCli(squad, 'pi', ({ prompt }) => {
    const word = /The present request:\nNow spell the word (\w+)/.exec(prompt)?.[1] ?? '';
    return [...word].join('-');
  });
  const main = await scriptedCli(squad, 'claude');
  await main.registerShim();

  const said = await main.host(function* () {
    yield* settled('subagent', {
      cli: 'codex',
      fallback: ['pi'],
      alias: 'scribe',
      task: 'Write down the word quince.',
    });
    const { cli, reply } = yield* settled('send_to_subagent', {
      alias: 'scribe',
      message: 'Now spell the word medlar.',
    });
    return `${cli}: ${reply}`;
  });

  expect(said).toBe('pi: m-e-d-l-a-r');
  expect(fallback.model.requests[0].prompt).toMatch(
    /The original task:\nWrite down the word quince\..*Reply: Written\..*note\.txt.*The present request:\nNow spell the word medlar\.$/s,
  );
  expect(readFileSync(note, 'utf8')).toBe('quince\n');
});

test.each(['codex', 'claude'])('%s as a subagent parks on request_choice, and gets the answer', async (cli) => {
  const squad = ownSquad();
  const options = ['redis', 'sqlite'].map((id) => ({ id, label: id }));
  const asker = usingSquad(function* () {
    let answer = yield ['request_choice', { question: 'Which store?', options }];
    while (answer.status === 'pending') answer = yield ['wait_choice', { choice_id: answer.choice_id }];
    return `Going with ${answer.selected}.`;
  });
  await (await scriptedCli(squad, cli, asker)).registerShim();
  const { call } = await connectMcp(squad, { env: { SQUAD_MAX_WAIT: '160s' } });

  const { state, job_id, choices } = await call('subagent', { cli, task: 'Pick a store.' });
  expect([state, choices]).toMatchObject(['parked', [{ question: 'Which store?', options }]]);
  await call('resolve_choice', { choice_id: choices[0].choice_id, selected: 'sqlite' });
  expect((await call('wait_subagent', { job_id })).reply).toBe('Going with sqlite.');
  expect((await squad.call('jobs.show', { job_id })).attempts).toBe(1);
});
