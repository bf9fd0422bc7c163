/** `connectMcp` refuses any result over 24 KB, so these tests need only show that nothing is lost. */
import { expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';

const squad = sharedSquad();
const COSTLY = '語😀"\\\u0001é';

test('a long reply is cut, and its artifact has the rest', async () => {
  const { call, readArtifact } = await connectMcp(squad);
  const task = `${'😀語"'.repeat(10_000)}.`;
  const { reply, truncated, artifact_id, next_offset } = await call('subagent', { cli: 'mock', task });
  expect(truncated).toBe(true);
  expect(reply.length).toBeGreaterThan(3000);
  expect(reply.isWellFormed()).toBe(true);
  expect(reply + (await readArtifact(artifact_id, next_offset))).toBe(`mock: ${task}`);
});

test('an artifact reads back whole, whatever its script and metadata', async () => {
  const { call, readArtifact } = await connectMcp(squad);
  const content = COSTLY.repeat(3000);
  for (const metadata of [{}, { note: '語'.repeat(3900) }]) {
    const { artifact_id } = await call('post_artifact', { kind: 'notes', content, metadata });
    expect(await readArtifact(artifact_id)).toBe(content);
    expect(await call('get_artifact', { artifact_id, offset: 1e6 })).toMatchObject({ next_offset: null });
  }
});

test('many results share the room, and the timeline pages through all of them', async () => {
  const { call, readArtifact } = await connectMcp(squad);
  await call('spawn_subagent', { cli: 'mock', alias: 'talker', message: 'Talk' });
  await call('wait_subagent', { alias: 'talker' });
  const sent = ['short', ...[1, 2, 3, 4, 5, 6, 7, 8].map((n) => `${n}${'語'.repeat(n * 600)}`)];
  const job_ids = [];
  for (const message of sent)
    job_ids.push((await call('send_to_subagent', { alias: 'talker', message, wait: false })).job_id);

  const whole = async (text, { truncated, artifact_id, next_offset }) =>
    truncated ? text + (await readArtifact(artifact_id, next_offset)) : text;
  const { results } = await call('wait_subagent', { job_ids });
  const replies = sent.map((message) => `mock: ${message}`);
  expect(results[0].truncated).toBeUndefined();
  expect(await Promise.all(results.map((result) => whole(result.reply, result)))).toEqual(replies);

  const most = Array.from({ length: 100 }, (_, index) => job_ids[index % job_ids.length]);
  const crowded = await call('wait_subagent', { job_ids: most });
  expect(crowded.results).toEqual(most.map((job_id) => ({ job_id, status: 'completed' })));

  const timeline = [];
  for (let offset = 0; offset !== null; ) {
    const page = await call('get_subagent_messages', { alias: 'talker', offset });
    timeline.unshift(...page.messages);
    offset = page.next_offset;
  }
  const texts = (kind) =>
    Promise.all(timeline.filter((message) => message.kind === kind).map((message) => whole(message.content, message)));
  expect(await texts('main_to_sub')).toEqual(['Talk', ...sent]);
  expect((await texts('sub_to_main')).slice(1)).toEqual(replies);
});

test('a huge choice is cut, can be read whole, and can be answered', async () => {
  const { call, readArtifact } = await connectMcp(squad);
  const { job_id, alias } = await call('subagent', { cli: 'mock', task: '[say begun][wait go]', background: true });
  const { id: subagent_id } = await call('get_subagent_status', { alias });
  await expect
    .poll(async () => (await call('get_subagent_status', { subagent_id })).raw_tail, { timeout: 60_000 })
    .toContain('begun');
  const question = COSTLY.repeat(2000);
  const options = Array.from({ length: 50 }, (_, n) => ({ id: `o${n}`, label: '語'.repeat(300) }));
  await call('request_choice', { subagent_id, question, options, timeout_ms: 1 });

  const { choices, full_result_artifact_id } = await call('wait_subagent', { job_id });
  expect(choices[0].options.length + choices[0].options_left_out).toBe(50);
  expect(JSON.parse(await readArtifact(full_result_artifact_id)).choices).toMatchObject([{ question, options }]);
  expect((await call('subagent', { action: 'status' })).choices[0].choice_id).toBe(choices[0].choice_id);
  await call('resolve_choice', { choice_id: choices[0].choice_id, selected: 'o49' });
  await call('subagent', { action: 'cancel', jobId: job_id });
});
