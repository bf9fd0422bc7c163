import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test as base } from 'vitest';
import { findProfile } from '../../adapters/catalog.ts';
import { endTree, TREE_VARIABLE } from '../../workers/processes/tree.ts';
import { makeScratch } from '../support/scratch.js';

export const promptOf = (text) => ({ id: randomUUID(), text });

/** Vitest's `test`, with a `bench`: one adapter in a scratch home, which leaves nothing behind. */
export function testWithBench(subject) {
  return base.extend({
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
    bench: async ({}, use) => {
      const scratch = makeScratch();
      const bench = new Bench(subject.cli, await subject.cli.load(), scratch, await subject.start(scratch));
      await use(bench);
      await bench.kill();
      rmSync(scratch.root, { recursive: true, force: true, maxRetries: 5 });
      await bench.agent.close?.();
    },
  });
}

class Bench {
  events = [];
  asked = [];
  /** Answers `Listener.ask`. By default nobody does. */
  answer = () => new Promise(() => {});
  marker = `bench-${randomUUID()}`;

  constructor(cli, adapter, scratch, agent) {
    Object.assign(this, { cli, adapter, scratch, agent });
  }

  get place() {
    const env = { ...this.scratch.env, [TREE_VARIABLE]: this.marker };
    return { command: this.agent.command ?? this.cli.command, cwd: this.scratch.work, env };
  }

  open(overrides) {
    const { profile = findProfile(this.cli, 'auto').name, ...rest } = overrides ?? {};
    const { runsAs = profile } = this.cli.profiles[profile] ?? {};
    const launch = { ...this.place, profile: runsAs, stateDir: this.scratch.root, ...rest };
    return this.adapter.open(launch, {
      event: (event) => this.events.push(event),
      ask: async (questions) => {
        this.asked.push(...questions);
        return this.answer(questions);
      },
    });
  }

  /** One turn in a new conversation. */
  async run(text, overrides) {
    return (await this.open(overrides)).turn(promptOf(text));
  }

  /** SIGKILL for the CLI and all that it started. */
  kill() {
    return endTree(this.marker);
  }

  file(name) {
    return join(this.scratch.work, name);
  }

  /** Writes a file of the CLI's settings, by its path in the home. `content` may be a function of the present text. */
  configure(path, content) {
    const file = join(this.scratch.home, path);
    const value = typeof content === 'function' ? content(readFileSync(file, 'utf8')) : content;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof value === 'string' ? value : JSON.stringify(value));
  }

  get streamedText() {
    return this.eventsOf('text')
      .map(({ text }) => text)
      .join('');
  }

  eventsOf(type) {
    return this.events.filter((event) => event.type === type);
  }

  get notices() {
    return this.eventsOf('notice')
      .map(({ text }) => text)
      .join('\n');
  }

  /** The sum of the usage events since the last call. */
  takeUsage() {
    const sum = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0, cost_usd: 0 };
    for (const { usage } of this.eventsOf('usage')) for (const key of Object.keys(sum)) sum[key] += usage[key] ?? 0;
    this.events = this.events.filter(({ type }) => type !== 'usage');
    return sum;
  }
}
