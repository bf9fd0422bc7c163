import { once } from 'node:events';
import { get } from 'node:http';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { apiRoutes } from '../../cli/http/api.ts';
import { PACE } from '../../cli/http/event-stream.ts';
import { startServer } from '../../cli/http/server.ts';
import { keys } from '../../engine/store/keys.ts';
import { recordedAddress } from '../../workers/stack/stack.ts';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { terminalProgram } from '../support/terminal-program.js';
import { workOf } from '../support/work.js';
import { client, serve } from './fixture.js';

const squad = sharedSquad({ config: { subagents: { plain: terminalProgram() } } });
const work = workOf(squad);
let api;

beforeAll(async () => {
  api = await serve(squad);
});

const newSession = async () => (await api.post('/v1/sessions', { cwd: squad.work })).session_id;
const post = async (session_id) =>
  (await api.post(`/v1/sessions/${session_id}/artifacts`, { kind: 'mark', content: 'x' })).artifact_id;
const isArtifact =
  (id) =>
  ({ payload }) =>
    payload?.artifact_id === id;
const withoutHeartbeats = (frames) => frames.filter(({ type }) => type !== 'heartbeat');
const fieldOf = (frames, wanted, field) =>
  frames.filter(({ type }) => type === wanted).map(({ payload }) => payload[field]);

/** A server in this process, with less patience. */
async function pacedServer(pace) {
  await squad.engine();
  const routes = apiRoutes(squad.local, { ...PACE, ...pace });
  const server = await startServer({ address: recordedAddress(squad.home), host: '127.0.0.1', port: 0, api: routes });
  onTestFinished(server.close);
  return client(server.origin);
}

test('a reader that returns after any event gets exactly the rest, as it was then', async () => {
  const session_id = await newSession();
  const live = await api.listen({ session_id });
  const gate = work.gate();
  const job = await work.begin(`[context 100 9000] [say one] ${gate.wait} [context 200 9000] [say two]`, {
    session_id,
  });
  await work.said(job, 'one');
  await api.post(`/v1/jobs/${(await work.queue(job, 'never')).job_id}/cancel`);
  gate.open();
  await work.result(job);
  await work.send(job, '[fail invalid]');
  const isLast = isArtifact(await post(session_id));
  const frames = withoutHeartbeats(await live.until(isLast));

  // It went on running when the queued job was cancelled. Once idle, it has the status of the turn that ran.
  expect(fieldOf(frames, 'subagent_status', 'status')).toEqual(['running', 'completed', 'running', 'failed']);
  expect(fieldOf(frames, 'job_state', 'state').join()).toBe(
    'queued,running,queued,cancelled,completed,queued,running,failed',
  );
  expect(fieldOf(frames, 'subagent_output', 'raw_tail')[0]).toBe('one');
  expect(fieldOf(frames, 'subagent_context', 'context_telemetry')[0].usage.total_tokens).toBe(100);
  expect(new Set(frames.map(({ id }) => id.split('.')[0])).size).toBeLessThan(frames.length);

  for (const [index, { id }] of [live.hello, ...frames.slice(0, -1)].entries()) {
    const again = await api.listen(index % 2 ? { session_id, lastId: id } : { session_id, last_event_id: id });
    expect(withoutHeartbeats(await again.until(isLast))).toEqual(frames.slice(index));
    again.leave();
  }
});

test('a long absence is replayed in order, and only the session that is asked for', async () => {
  const [mine, other] = [await newSession(), await newSession()];
  const { hello, leave } = await api.listen({ session_id: mine });
  leave();
  const posted = [];
  for (let count = 0; count < 55; count++) posted.push((await Promise.all([post(mine), post(other)]))[0]);
  const again = await api.listen({ session_id: mine, lastId: hello.id });
  posted.push(await post(mine));
  expect(fieldOf(await again.until(isArtifact(posted.at(-1))), 'artifact_posted', 'artifact_id')).toEqual(posted);
  expect(await api.get('/v1/events', { session_id: 'sess_0' })).toMatchObject({ refused: 404 });
  expect(await api.get('/v1/events', { last_event_id: 'soon' })).toMatchObject({ refused: 400 });
});

test('a prompt in a terminal is announced as blocked, and its withdrawal too', async () => {
  const events = await api.listen();
  const job = await api.post('/v1/jobs', { cli: 'plain', cwd: squad.work, task: 'deploy' });
  const frames = await events.until(({ type }) => type === 'subagent_blocked');
  expect(fieldOf(frames, 'subagent_status', 'status').at(-1)).toBe('native_cli_blocked');
  expect(frames.at(-1).payload).toMatchObject({
    subagent_id: job.subagent_id,
    raw_tail: expect.stringContaining('Name of the release'),
  });
  await api.post(`/v1/jobs/${job.job_id}/cancel`);
  await events.until(({ type, payload }) => type === 'choice_cancelled' && payload.choice_id === job.choice.choice_id);
});

test('a reader whose events were trimmed is told once, and goes on with what is kept', async () => {
  const session_id = await newSession();
  const { hello, leave } = await api.listen();
  leave();
  await post(session_id);
  const kept = await post(session_id);
  await (await squad.engine()).store.redis.xtrim(keys.events, 'MAXLEN', 1);

  const frames = await (await api.listen({ lastId: hello.id })).until(isArtifact(kept));
  expect(frames.map(({ type }) => type)).toEqual(['gap', 'artifact_posted']);
  expect(await (await api.listen({ lastId: frames[0].id })).until(isArtifact(kept))).toEqual([frames[1]]);

  const fromElsewhere = await api.listen({ lastId: '99999999999999-0.1' });
  await fromElsewhere.until(({ type }) => type === 'gap');
  expect(withoutHeartbeats(await fromElsewhere.until(isArtifact(await post(session_id))))).toHaveLength(1);
});

test("heartbeats carry a quiet session's reader past the events of others", async () => {
  const paced = await pacedServer({ heartbeatMs: 20 });
  const quiet = await paced.listen({ session_id: await newSession() });
  await post(await newSession());
  const [[latest]] = await (await squad.engine()).store.redis.xrevrange(keys.events, '+', '-', 'COUNT', 1);
  const frames = await quiet.until(({ id }) => id === latest);
  expect(withoutHeartbeats(frames)).toEqual([]);
});

test('a reader that takes nothing is dropped, and a reader or waiter that leaves is forgotten', async () => {
  const { feed } = await squad.engine();
  const subscribe = feed.subscribe.bind(feed);
  let readers = 0;
  const spy = vi.spyOn(feed, 'subscribe').mockImplementation(async (subscriber) => {
    const unsubscribe = await subscribe(subscriber);
    readers++;
    return () => unsubscribe() && readers--;
  });
  onTestFinished(() => spy.mockRestore());
  const paced = await pacedServer({ stallMs: 200 });
  (await paced.listen()).leave();
  await eventually(() => expect(readers).toBe(0));

  const session_id = await newSession();
  const choices = `/v1/sessions/${session_id}/choices`;
  const options = [{ id: 'a', label: 'A' }];
  const leaving = new AbortController();
  const waiting = paced.post(choices, { question: 'Well?', options }, { signal: leaving.signal });
  await eventually(() => expect(readers).toBe(1));
  leaving.abort();
  await expect(waiting).rejects.toThrow('aborted');
  await eventually(() => expect(readers).toBe(0));

  const [stalled] = await once(get(`${paced.url}/v1/events`), 'response');
  expect(readers).toBe(1);
  const choice = { question: 'q'.repeat(100_000), options, blocking: false };
  // Until the buffers of both sockets are full.
  for (let sent = 0; readers > 0 && sent < 1000; sent++) await api.post(choices, choice);
  expect(readers).toBe(0);
  await expect(stalled.toArray()).rejects.toThrow('aborted');
});

test('the server, a wait and a stream all outlast a restart of Redis', async () => {
  const gate = work.gate();
  const events = await api.listen();
  const answer = api.post('/v1/jobs', { cli: 'mock', cwd: squad.work, task: `[say before] ${gate.wait} [say after]` });
  await events.until(({ payload }) => payload?.text === 'before');
  process.kill((await squad.json(['status'])).redis.pid, 'SIGKILL');
  gate.open();
  const frames = await events.until(({ type, payload }) => type === 'job_state' && payload.state === 'completed');
  expect(fieldOf(frames, 'subagent_output', 'text').join('').trim()).toBe('after');
  expect(await answer).toMatchObject({ state: 'completed' });
});

test('when the supervisor dies, the stream ends, and the next request starts it again', async () => {
  const session_id = await newSession();
  const events = await api.listen({ session_id });
  process.kill((await squad.json(['status'])).supervisor.pid, 'SIGKILL');
  await expect(events.until(() => false)).rejects.toThrow('the stream ended');
  const artifact = await post(session_id);
  const again = await api.listen({ session_id, lastId: events.hello.id });
  expect(await again.until(isArtifact(artifact))).toMatchObject([{ type: 'artifact_posted' }]);
  await eventually(async () => expect(await api.get('/v1/health')).toMatchObject({ ok: true }));
});
