/** The manual's TypeScript program, outside the checkout, with the package as the tarball has it. */
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf } from '../docs/manual.js';
import { ownSquad } from '../support/fixtures.js';
import { projectRoot } from '../support/scratch.js';
import { mustRun, run } from './user.js';

/** Each line that follows a directive must be a type error, or the compiler fails. */
const MISTAKES = `import { connect, type ResultOf } from 'squad-subagents';
const squad = await connect();
// @ts-expect-error
await squad.run({ cli: 'mock' });
// @ts-expect-error
await squad.jobs.list({ state: 'asleep' });
// @ts-expect-error
await squad.jobs.explode();
const job: ResultOf<'run'> = await squad.call('send', { alias: 'a', message: 'b' });
// @ts-expect-error
job.reply.length;
for await (const event of squad.events()) {
  // @ts-expect-error
  if (event.type === 'choice_created') event.payload.state;
}
await squad.plans.add({ plan: 'p', tasks: [{ id: 'a', objective: 'Do it', acceptance: ['done'], reviewer: { cli: 'codex' } }] });
await squad.inbox();
`;

test('it passes strict tsc, delegates, answers a choice and follows events', async () => {
  const squad = ownSquad();
  const { work, env, scratch } = squad;
  const pack = ['npm', 'pack', '--ignore-scripts', '--pack-destination', scratch.bin];
  await mustRun(pack, { cwd: projectRoot, env: { ...env, PATH: process.env.PATH } });
  const installed = join(work, 'node_modules/squad-subagents');
  mkdirSync(installed, { recursive: true });
  const tarball = readdirSync(scratch.bin).find((file) => file.endsWith('.tgz'));
  await mustRun(['tar', '-xzf', join(scratch.bin, tarball), '--strip-components', '1'], { cwd: installed, env });

  squad.write('package.json', '{"type": "module"}');
  squad.write('main.ts', blocksOf('ts').find(({ page }) => page === 'docs/library.md').code);
  squad.write('mistakes.ts', MISTAKES);
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    skipLibCheck: false,
    module: 'nodenext',
    target: 'es2022',
    types: [],
  };
  squad.write('tsconfig.json', JSON.stringify({ compilerOptions, files: ['main.ts', 'mistakes.ts'] }));
  expect(
    await run([process.execPath, join(projectRoot, 'node_modules/typescript/bin/tsc')], { cwd: work, env }),
  ).toMatchObject({ code: 0, stdout: '' });

  const printed = await mustRun([process.execPath, 'main.js'], { cwd: work, env });
  expect(printed).toMatch(/fix is parked.*Tabs or spaces\?|Tabs or spaces\?.*fix is parked/s);
  expect(printed).toMatch(/answer: spaces.*mock: Now add a test/s);
  const required = "console.log(Object.keys(require('squad-subagents')).sort().join())";
  expect(await mustRun([process.execPath, '--input-type=commonjs', '-e', required], { cwd: work, env })).toBe(
    'SquadError,connect',
  );
});
