/** The real CLIs on a machine where no sandbox can run. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { thenReport } from '../support/model/index.js';
import { CLIS, squadWithFiveClis } from './five-clis.js';

const { squad, models } = squadWithFiveClis({ limits: { spares: 0, warm: 1 } });

beforeAll(() => {
  const failing = '#!/bin/sh\necho "no user namespaces" >&2\nexit 1\n';
  for (const name of ['bwrap', 'sandbox-exec']) writeFileSync(join(squad.scratch.bin, name), failing, { mode: 0o755 });
});

test.for(CLIS)('promise 8: %s edits its directory unasked, and a command waits for an answer', async (cli) => {
  const [edited, made] = ['edited', 'made'].map((name) => join(squad.work, `${name}-by-${cli}`));
  models[cli].script = thenReport({ write: { path: edited, content: 'one\n' } });
  const first = await squad.json(['run', '--cli', cli, '--alias', cli, 'Edit.']);
  expect(first).toMatchObject({ state: 'completed' });
  expect(first.notices.join()).toContain(`subagents: { ${cli}: { profile: full } }`);
  expect(readFileSync(edited, 'utf8')).toBe('one\n');

  models[cli].script = thenReport({ shell: `touch ${made}` });
  const { state, job_id, choices } = await squad.json(['send', cli, 'Run it.']);
  expect([state, existsSync(made)]).toEqual(['parked', false]);
  await squad.run(['choices', 'resolve', choices[0].choice_id, 'allow']);
  expect(await squad.json(['wait', job_id])).toMatchObject({ state: 'completed' });
  expect(existsSync(made)).toBe(true);
});
