/** The rule of replay, on the real runtime in this process: a run that is killed at any step is the run that was not. */

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { play } from '../../engine/workflows/replay/play.ts';
import { Replay } from '../../engine/workflows/replay/replay.ts';
import { startScript } from '../../workers/workflows/runtime/program.ts';

const program = (hash, code) => ({ form: 'script', name: hash, description: '', phases: [], hash, code });
const CHILD = program('child', "return parallel([1, 2].map(() => () => agent('vote on ' + args)))");

/** Each piece leaves in `trail` what it saw and in which order, and later prompts quote that. */
const PIECES = {
  race: "trail.push(await Promise.race([agent('a ' + trail), agent('b ' + trail), sleep(5).then(() => 'slept')]));",
  pool: `{ const todo = [1, 2, 3, 4]; await Promise.all([0, 1].map(async (worker) => {
    while (todo.length) trail.push(await agent('worker ' + worker + ' does ' + todo.shift() + ' after ' + trail.at(-1))); })); }`,
  loop: "for (let round = 0; round < 3 && !String(trail.at(-1)).endsWith('0'); round++) trail.push(await agent('again'));",
  pipeline: `{ const seen = new Set(); trail.push(await pipeline(['x', 'y', 'x'], (item) => agent('find ' + item),
    (found, item) => seen.has(item) ? null : seen.add(item) && agent('check ' + found + [...seen]))); }`,
  child: "trail.push(await workflow('child', trail.length));",
  clock: "trail.push(await agent('at ' + Date.now() + ' with ' + Math.random() + ' for ' + budget.spent()));",
  timer: `{ let timer; trail.push(await Promise.race([ask('well? ' + trail), new Promise((late) => { timer = setTimeout(late, 9, 'late'); })]));
    clearTimeout(timer); }`,
  local:
    "await parallel([1, 2].map((n) => async () => trail.push(n, await step('local', () => n), await sh('echo ' + trail.length))));",
};

class Killed extends Error {}

/**
 * Plays a script with a store that outlives each play. `picks` choose which unfinished step ends next, and `kills` say
 * after how many results each play dies. With `arrange`, the stored results get another order before a replay.
 */
async function run(code, picks, kills, arrange = (steps) => steps) {
  const store = { steps: new Map(), results: new Map(), order: 0, begun: [] };
  for (const killAt of [...kills.toSorted((a, b) => a - b), Number.POSITIVE_INFINITY]) {
    const replay = new Replay(arrange([...store.steps.values()]));
    const events = [];
    let wake = () => {};
    const post = (some) => {
      events.push(...some);
      wake();
    };
    const put = (step) => {
      store.steps.set(step.id, step);
      replay.put(step);
    };
    const stage = {
      async hear({ type, call, id }) {
        if (type === 'drop') replay.forget(id);
        if (type === 'drop' && replay.running.has(id)) put({ ...replay.running.get(id), state: 'cancelled' });
        const met = type === 'call' && replay.meet(call, 0);
        if (met.is !== 'new') return;
        store.begun.push(call.prompt ?? call.command ?? call.question ?? call.kind);
        put(met.step);
      },
      async catchUp() {
        if (store.order >= killAt) throw new Killed();
      },
      async handoverOf({ id, kind, order, error }) {
        const result = { type: 'result', id, error, json: JSON.stringify(store.results.get(id)) };
        return { ...result, now: 1000 + order, spent: 10 * order, program: kind === 'workflow' ? CHILD : undefined };
      },
      async wait(isSettled) {
        if (!isSettled) return new Promise((resolve) => (wake = resolve));
        const unfinished = [...replay.running.values()].sort((a, b) => a.index - b.index);
        const pick = picks[store.order % picks.length];
        const step = unfinished[pick % unfinished.length];
        const error =
          step.kind === 'agent' && pick % 7 === 6 ? { code: 'cli_failed', message: 'failed', hint: '' } : undefined;
        store.results.set(step.id, `${step.index}-${pick % 3}`);
        put({ ...step, state: error ? 'failed' : 'completed', error, order: ++store.order });
      },
    };
    let execution;
    const link = {
      take: () => events.shift(),
      send(order) {
        if (order.type === 'start') execution = startScript(order, post);
        else execution.obey(order);
      },
    };
    const start = { program: program('main', code), seed: 'seed', now: 1000 };
    const ending = await play(link, start, replay, stage).catch((error) => {
      if (!(error instanceof Killed)) throw error;
    });
    if (ending) return { how: ending.how, output: ending.json, begun: store.begun, results: store.order };
  }
}

const scripts = fc
  .array(fc.constantFrom(...Object.keys(PIECES)), { minLength: 1, maxLength: 4 })
  .map((names) => `const trail = [];\n${names.map((name) => PIECES[name]).join('\n')}\nreturn trail;`);
const orders = fc.array(fc.nat(20), { minLength: 5, maxLength: 12 });

test('a run that is killed after any one step, or after every step, builds the same prompts and result', async () => {
  const property = fc.asyncProperty(scripts, orders, async (code, picks) => {
    const whole = await run(code, picks, []);
    expect(whole.how).toBe('returned');
    const every = Array.from({ length: whole.results }, (_, index) => index + 1);
    for (const kills of [...every.map((kill) => [kill]), every]) expect(await run(code, picks, kills)).toEqual(whole);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('that fails if the results are replayed in the order of their calls', async () => {
  const code = `const trail = [];\n${PIECES.pool}\nreturn trail;`;
  const byCall = (steps) => steps.map((step) => ({ ...step, order: step.order && step.index }));
  expect((await run(code, [1, 0], [2], byCall)).begun).not.toEqual((await run(code, [1, 0], [])).begun);
});
