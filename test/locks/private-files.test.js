/** Promise 8 for files: copied files and untracked secrets reach no commit, diff or reviewer. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { holdsSecrets } from '../../adapters/secrets/files.ts';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';

const KEY = `-----BEGIN PRIVATE KEY-----\n${'MIIEvQIBADANBgkq'.repeat(4)}\n-----END PRIVATE KEY-----\n`;

test.for([
  ['.env', 'PORT=1', true],
  ['.env.production', 'PORT=1', true],
  ['id_ed25519', 'anything', true],
  ['deploy.pem', KEY, true],
  ['.npmrc', '//registry.example/:_authToken=dummy-secret-4711', true],
  ['local.yml', 'password: dummy-secret-4711', true],
  ['.env.example', 'API_KEY=your-key-here', false],
  ['.npmrc', 'save-exact=true', false],
  ['login.test.js', "const password = 'dummy-secret-4711';", false],
  ['notes.md', 'Rotate the token monthly.', false],
])('%s with %j holds secrets: %s', ([name, content, expected]) => {
  expect(holdsSecrets(name, () => content)).toBe(expected);
});

describe('promise 8: an untracked secret and a file in worktree.copy', () => {
  const squad = sharedSquad({ config: { limits: { spares: 0 }, worktree: { copy: ['local/*.cfg'] } } });
  const COMMIT_ALL = '[shell git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm all]';

  function messyProject() {
    const repo = project(squad);
    repo.write('.env', 'PAYMENT_API_KEY=private-1\n');
    repo.write('keys/deploy.pem', `${KEY}private-2\n`);
    repo.write('local/mine.cfg', 'private-3\n');
    repo.write('fresh.js', 'export const fresh = 1;\n');
    repo.git('add', '.env');
    return { ...repo, history: () => repo.git('log', '--all', '--patch') };
  }

  test('are in a worktree, but in no commit or diff, even one that the subagent makes', async () => {
    const repo = messyProject();
    const task = `[write made.txt 1] ${COMMIT_ALL}`;
    const job = await repo.call('run', { cli: 'mock', worktree: true, task });
    const inWorktree = (path) => readFileSync(join(job.worktree.path, path), 'utf8');
    expect(['.env', 'keys/deploy.pem', 'local/mine.cfg'].map(inWorktree).join()).toMatch(/-1.*-2.*-3/s);
    expect(job.notices).toEqual([expect.stringMatching(/seem to hold secrets.*\.env.*deploy\.pem|deploy\.pem.*\.env/)]);
    expect(job.worktree.changed_files).toEqual(['made.txt']);
    expect(repo.history()).toContain('const fresh');
    expect(repo.history()).not.toContain('private-');
  });

  test("are in none of a plan's commits", async () => {
    const repo = messyProject();
    await repo.add([{ id: 't', objective: `[write made.txt 1] ${COMMIT_ALL}`, checks: ['test -s .env'] }]);
    expect((await repo.settled()).t).toMatchObject({ blocker: null, status: 'needs_review' });
    await repo.decide('accept', 't');
    expect((await repo.settled()).t.status).toBe('done');
    expect(repo.history()).toContain('made.txt');
    expect(repo.history()).not.toContain('private-');
  });

  test('are not shown to a reviewer', async () => {
    const repo = messyProject();
    await repo.call('run', { cli: 'mock', agent: 'reviewer', task: 'Review my changes.' });
    const { text } = squad.mockLog('prompt').at(-1);
    expect(text).toContain('const fresh');
    expect(text).not.toContain('private-');
  });
});
