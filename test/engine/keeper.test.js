/** A keeper on a CLI whose every move the test makes, for timings that no real one gives on demand. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Home } from '../../engine/base/home.ts';
import { saveEnvironment } from '../../engine/config/environments/files.ts';
import { Journals } from '../../workers/keeper/journal.ts';
import { Keeper } from '../../workers/keeper/keeper.ts';
import { treeMarker } from '../../workers/keeper/protocol.ts';

const adapter = vi.hoisted(() => ({}));
vi.mock('../../adapters/catalog.ts', async (original) => ({
  ...(await original()),
  findCli: () => ({ command: [], profiles: {}, capabilities: { context: true }, load: async () => adapter }),
}));

let home;
let socket;
let listener;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance'] });
  home = Home.of({ SQUAD_HOME: mkdtempSync(join(tmpdir(), 'squad-keeper-')) });
  saveEnvironment(home, 'sub', { shared: {}, providers: {} });
  socket = new PassThrough();
  const serving = Object.assign(socket, { write: () => true });
  new Keeper(home, 'sub', treeMarker(home, 'sub', 1), Promise.resolve(), () => {}).serve(serving);
});

afterEach(() => {
  vi.useRealTimers();
  rmSync(home.root, { recursive: true });
});

function cliThat(turn, steer) {
  adapter.open = async (_launch, given) => {
    listener = given;
    return {
      nativeId: 'n',
      exited: new Promise(() => {}),
      close: async () => {},
      interrupt: async () => {},
      turn,
      steer,
    };
  };
}

/** Lets time pass until the run has ended, and gives its journal. */
async function run(number, { generation = 1, stepMs = 10, stallMs } = {}) {
  const prompt = { id: 'p', text: 'hi', state: 'unsent' };
  const order = {
    run: number,
    generation,
    launch: { cwd: home.root },
    permissions: { level: 'full' },
    prompt,
    timeoutMs: 1_200_000,
    stallMs,
  };
  socket.push(`${JSON.stringify({ type: 'run', order, idleMs: 600_000 })}\n`);
  for (;;) {
    await vi.advanceTimersByTimeAsync(stepMs);
    const { entries } = new Journals(home, 'sub').read(number, 0);
    if (entries.at(-1)?.type === 'ended') return entries;
  }
}

const completed = { end: 'completed', reply: 'done' };
const spent = { type: 'usage', usage: { input_tokens: 5, cached_input_tokens: 0, output_tokens: 1 } };
const size = { type: 'context', tokens: 900 };
const reports = (entries) => entries.filter(({ type }) => type === 'usage' || type === 'context');

test('a size told just after the result belongs to that turn', async () => {
  cliThat(async () => {
    setTimeout(() => listener.event(size), 50);
    return completed;
  });
  expect(reports(await run(1))).toMatchObject([size]);
});

test('what is told between turns is recorded with the next, and after a handover only its spending', async () => {
  cliThat(async () => completed);
  await run(1);
  for (const event of [spent, size, spent]) listener.event(event);
  expect(reports(await run(2))).toMatchObject([{ usage: { input_tokens: 10, output_tokens: 2 } }, size]);
  for (const event of [spent, size]) listener.event(event);
  expect(reports(await run(3, { generation: 2 }))).toMatchObject([spent]);
});

test('a CLI that never opens fails the attempt long before the turn would time out', async () => {
  adapter.open = () => new Promise((_resolve, reject) => setTimeout(reject, 125_000, new Error('killed')));
  expect((await run(1, { stepMs: 5000 })).at(-1).outcome).toMatchObject({
    end: 'failed',
    failure: { kind: 'transient', message: expect.stringContaining('did not open') },
  });
});

const MINUTE = 60_000;

test.for([
  ['shows life for longer than the limit on silence completes', 3, { end: 'completed' }],
  ['falls silent is ended', 0, { end: 'timeout', stalled: true }],
])('a turn that %s', async ([, signs, outcome]) => {
  cliThat(async () => {
    for (let sign = 1; sign <= signs; sign++) setTimeout(() => listener.event({ type: 'activity' }), sign * MINUTE);
    return new Promise((resolve) => setTimeout(resolve, 4 * MINUTE, completed));
  });
  const entries = await run(1, { stepMs: 5000, stallMs: 1.5 * MINUTE });
  expect(entries.at(-1).outcome).toMatchObject(outcome);
});

test('a steer is journalled only once the model has it, and need not wait for the one before', async () => {
  const verdicts = {};
  cliThat(
    async () => {
      for (const jobId of ['lost', 'heard'])
        socket.push(`${JSON.stringify({ type: 'steer', run: 1, jobId, text: jobId })}\n`);
      await new Promise((resolve) => setTimeout(resolve, 1000));
      verdicts.heard(true);
      verdicts.lost(false);
      return completed;
    },
    (text) => new Promise((resolve) => Object.assign(verdicts, { [text]: resolve })),
  );
  expect((await run(1)).filter(({ type }) => type === 'steered')).toMatchObject([{ jobId: 'heard' }]);
});
