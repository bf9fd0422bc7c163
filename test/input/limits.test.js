// Every process here has a cap on its memory, so one that took its input whole would die instead of refusing.

import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { MAX_REPLY_CHARS } from '../../adapters/text/text.ts';
import { MAX_BODY_BYTES } from '../../cli/http/body.ts';
import * as limits from '../../engine/base/limits.ts';
import { MAX_PLAN_TASKS } from '../../engine/model/plan-spec.ts';
import { keys } from '../../engine/store/keys.ts';
import { acceptTurn } from '../../engine/turns/requests/turn.ts';
import { serve } from '../http/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { programFile } from '../support/squad.js';
import { refusal, workOf } from '../support/work.js';

const HEAP_CAP = { NODE_OPTIONS: '--max-old-space-size=256' };
/** In KiB. It also holds outside the heap, and for the stack that the command starts. Only Linux enforces it. */
const DATA_CAP = 1024 * 1024;

const endless = { protocol: 'acp', command: ['cat', '/dev/zero'] };
const squad = sharedSquad({ config: { subagents: { endless } } });
const work = workOf(squad);

/** The output of a shell line, in which `squad` and `mcp` are the programs. */
function capped(line) {
  const script = `ulimit -d ${DATA_CAP}; squad() { "$0" "$SQUAD" "$@" --json; }; mcp() { "$0" "$MCP"; }; ${line}`;
  const env = { ...squad.env, ...HEAP_CAP, SQUAD: programFile('squad'), MCP: programFile('squad-mcp') };
  const stdio = ['ignore', 'pipe', 'ignore'];
  return text(spawn('sh', ['-c', script, process.execPath], { cwd: squad.work, env, stdio }).stdout);
}

beforeAll(() => capped('squad up'));

const PLAN = 'squad tasks add given';
const SCHEMA = 'squad run hi --schema given';
const tasks = Array.from({ length: MAX_PLAN_TASKS + 1 }, (_, id) => ({ id }));

test.each([
  ['endless input', 'yes | squad run -', '', 'The input is over the limit'],
  ['an endless file', 'squad run --file /dev/zero', '', '/dev/zero is over the limit'],
  ['a long prompt', 'squad run --file given', 'a'.repeat(limits.MAX_PROMPT_CHARS + 1), 'the limit is 1,040,000'],
  ['many files', `squad run ${'--file given '.repeat(2000)}`, 'a'.repeat(1e6), 'the limit is 1,040,000'],
  ['an endless plan', 'yes | squad tasks add -', '', 'is over the limit'],
  ['deep YAML', PLAN, '['.repeat(1e6), 'given:1: nesting exceeded'],
  ['dense YAML', PLAN, `[${'a,'.repeat(5e5)}]`, 'exceeded 500,000 values'],
  ['aliases in a key', PLAN, `a: &a [${'a,'.repeat(1e5)}]\nb: [${'{*a : 1},'.repeat(5e4)}]`, 'exceeded 500,000 values'],
  ['aliases of a long text', PLAN, `[&a ${'a'.repeat(9e5)}, ${'*a,'.repeat(9000)}]`, '10,000,000 characters'],
  ['a deep schema', SCHEMA, '{"not":'.repeat(1e5), 'given is nested more than 100 levels'],
  ['a long schema', SCHEMA, JSON.stringify({ const: 'a'.repeat(1e5) }), 'the limit is 100,000'],
])('%s is refused', async (_name, line, content, cause) => {
  squad.write('given', content);
  expect(JSON.parse(await capped(line)).error).toMatchObject(refusal('input_too_large', cause));
});

test.each([
  ['a fault at every character', `[${','.repeat(240_000)}]`, 'not valid YAML'],
  ['many empty tasks', `plan: p\ntasks: [${'{},'.repeat(300_000)}]`, 'takes at most 2000 items'],
  ['many keys', Array.from({ length: 1e5 }, (_, at) => `k${at}: 1`).join('\n'), 'given:1: k0: unknown key'],
  ['too many tasks', JSON.stringify({ plan: 'p', tasks }), 'takes at most 2000 items'],
])('a plan with %s is refused', async (_name, content, cause) => {
  squad.write('given', content);
  expect(JSON.parse(await capped(PLAN)).error).toMatchObject(refusal('validation_error', cause));
});

test('a huge agent file is skipped', async () => {
  squad.write('.agents/huge.md');
  const said = await capped('dd if=/dev/null of=.agents/huge.md bs=1024 seek=4000000; squad run --agent huge hi');
  expect(JSON.parse(said).error.message).toContain('over the limit of 524,288 bytes');
});

test("a CLI's endless line fails its job, and its flood is cut to the limit of a reply", async () => {
  expect((await work.run('hi', { cli: 'endless' })).error.message).toContain('printed a line over 64 MiB');
  const { reply } = await work.run(`[flood ${MAX_REPLY_CHARS + 1000}]`);
  expect(reply.replace('\n[1000 characters over the reply limit are left out here]\n', '')).toHaveLength(
    MAX_REPLY_CHARS,
  );
});

test('a question at the end of a reply that is over the limit still parks its job', async () => {
  const job = await work.run(`[flood ${MAX_REPLY_CHARS + 1000}] [choice Drop the table? | yes | no]`);
  expect(job).toMatchObject({ state: 'parked', choices: [{ question: 'Drop the table?' }] });
});

test('the MCP server refuses a message that is too long, deep or dense, and goes on', async () => {
  const messages = [
    `{"jsonrpc":"2.0","id":"first","method":"ping","params":${'['.repeat(2e7)}}`,
    `{"method":"ping","params":[${'{},'.repeat(1e7)}{}],"jsonrpc":"2.0","id":2}`,
    '{"jsonrpc":"2.0","id":3,"method":"ping"}',
  ];
  squad.write('given', `\n${messages.join('\n')}\n`);
  const said = await capped('{ dd if=/dev/zero bs=1048576 count=1100; cat given; } | mcp');
  expect(said.trim().split('\n').map(JSON.parse)).toMatchObject([
    { id: null, error: { message: 'The message is over the limit of 64 MiB' } },
    { id: 'first', error: { message: 'The message is nested more than 100 levels deep' } },
    { id: 2, error: { message: 'The message has more than 200,000 values' } },
    { id: 3, result: {} },
  ]);
});

test('tools refuse what is over their limits', async () => {
  const { fail } = await connectMcp(squad, { env: HEAP_CAP });
  const task = { cli: 'mock', task: 'hi' };
  for (const [tool, args, cause] of [
    ['post_artifact', { kind: 'k', content: 'a'.repeat(limits.MAX_ARTIFACT_CHARS + 1) }, 'the limit is 16,000,000'],
    ['post_artifact', { kind: 'k', content: '', metadata: '{"a":'.repeat(1e5) }, 'nested more than 100 levels'],
    ['subagent', { tasks: [{ ...task, count: limits.MAX_BATCH_TASKS }, task] }, 'The batch has 101 tasks'],
    ['subagent', { ...task, model: 'a'.repeat(limits.MAX_NAME_CHARS + 1) }, 'at most 4096 characters'],
  ])
    expect((await fail(tool, args)).error.message).toContain(cause);
});

test('the HTTP server refuses an endless body and a dense one', async () => {
  const { send } = await serve(squad, { env: HEAP_CAP });
  const post = (body) => send('/v1/sessions', { method: 'POST', body, duplex: 'half' });
  // It never ends, but stops one byte past the limit: a client that still writes may see EPIPE before the answer.
  const spaces = new Readable({ read() {} });
  for (const bytes of [MAX_BODY_BYTES, 1]) spaces.push(Buffer.alloc(bytes, ' '));
  expect(await post(spaces).finally(() => spaces.destroy())).toMatchObject({ refused: 413 });
  expect(await post(`[${'{},'.repeat(1e7)}{}]`)).toMatchObject({
    refused: 413,
    message: 'The body has more than 200,000 values.',
  });
});

test('a full mailbox refuses a message until a job leaves it', async () => {
  const first = await work.begin(work.gate().wait);
  const second = await work.queue(first, 'next');
  // In one step, since a thousand sends are too slow for a busy machine.
  await (await squad.engine()).transact(async (tx) => {
    const subagent = await tx.require(keys.subagent(first.subagent_id));
    const { settings } = await tx.require(keys.job(second.job_id));
    while (subagent.mailbox.length < limits.MAX_MAILBOX_JOBS)
      await acceptTurn(tx, subagent, { about: 'next', message: 'next', settings });
  });
  await expect(work.queue(first, 'one more')).rejects.toMatchObject(refusal('input_too_large', '1000 unfinished jobs'));
  await squad.call('jobs.cancel', { job_id: second.job_id });
  expect(await work.queue(first, 'one more')).toMatchObject({ state: 'queued' });
});

test('the manual states the limits that the code has', () => {
  const page = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8');
  const numbers = [...Object.values(limits).filter(Number.isInteger), MAX_REPLY_CHARS, MAX_PLAN_TASKS];
  for (const limit of numbers) expect(page).toContain(`| ${limit.toLocaleString('en')} `);
});
