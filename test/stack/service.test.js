// The PATH holds only stand-ins, so that no real service manager is ever reached.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Home } from '../../engine/base/home.ts';
import { stopStack } from '../../workers/stack/stack.ts';
import { ownSquad } from '../support/fixtures.js';

function withManager(program, script = '') {
  const squad = ownSquad();
  const { root, bin, home } = squad.scratch;
  const log = join(root, 'calls');
  const squadHome = join(home, 'R&D 100% $x');
  Object.assign(squad.env, { PATH: bin, SQUAD_HOME: squadHome });
  onTestFinished(() => stopStack(new Home(squadHome)));
  if (program) writeFileSync(join(bin, program), `#!/bin/sh\necho "$*" >> '${log}'\n${script}\n`, { mode: 0o755 });
  return { squad, squadHome, calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []) };
}

test('a dry run shows the unit and changes nothing', async () => {
  const { squad, squadHome, calls } = withManager('systemctl');
  const { stdout } = await squad.run(['install', 'service', '--dry-run']);
  expect(stdout).toMatch(/Would write .*ExecStart=.*Would run systemctl --user enable/s);
  expect(calls()).toEqual([]);
  expect([squadHome, join(squad.env.HOME, '.config')].filter(existsSync)).toEqual([]);
});

test("the systemd unit's command brings the stack back from a bare environment, and uninstall removes it", async () => {
  const { squad, squadHome, calls } = withManager('systemctl');
  const [{ path }] = (await squad.json(['install', 'service'])).steps;
  const [, name] = /\/\.config\/systemd\/user\/(squad-\w+\.service)$/.exec(path);
  const unit = readFileSync(path, 'utf8');
  expect(unit).toContain(`Environment="SQUAD_HOME=${squad.env.HOME}/R&D 100%% $x"\n`);

  await squad.run(['down']);
  const words = /^ExecStart=\/usr\/bin\/env (.*)/m.exec(unit)[1].match(/"[^"]*"/g);
  execFileSync(
    '/usr/bin/env',
    words.map((word) => JSON.parse(word)),
    { env: { HOME: squad.env.HOME, SQUAD_HOME: squadHome } },
  );
  expect((await squad.json(['status'])).workers).toHaveLength(1);
  expect(JSON.parse(readFileSync(join(squadHome, 'environment.json'), 'utf8')).PATH).toBe(squad.env.PATH);

  await squad.run(['uninstall', 'service']);
  expect(existsSync(path)).toBe(false);
  expect((await squad.run(['uninstall', 'service'])).stdout).toBe('The service is not installed.\n');
  const expected = ['daemon-reload', `enable --now ${name}`, `disable ${name}`, 'daemon-reload'];
  expect(calls()).toEqual(expected.map((words) => `--user ${words}`));
});

test('the launchd agent is loaded, though none was there to unload, and is removed again', async () => {
  const { squad, calls } = withManager('launchctl', 'test "$1" != bootout');
  const [{ path }] = (await squad.json(['install', 'service'])).steps;
  expect(path).toContain(join(squad.env.HOME, 'Library/LaunchAgents'));
  expect(readFileSync(path, 'utf8')).toContain(`<string>${squad.env.HOME}/R&amp;D 100% $x</string>`);
  expect(calls().at(-1)).toBe(`bootstrap gui/${process.getuid()} ${path}`);
  await squad.run(['uninstall', 'service']);
  expect(calls().at(-1)).toMatch(/^bootout gui\/\d+\/local\.squad-\w+$/);
  expect(existsSync(path)).toBe(false);
});

test('a manager that fails is quoted, and no file is left', async () => {
  const { squad } = withManager('systemctl', 'echo "Failed to connect to bus" >&2; exit 1');
  const [{ path }] = (await squad.json(['install', 'service', '--dry-run'])).steps;
  expect(await squad.run(['install', 'service'])).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('Failed to connect to bus'),
  });
  expect(existsSync(path)).toBe(false);
});

test('with no manager, it names another way', async () => {
  const { squad } = withManager();
  expect(await squad.run(['install', 'service'])).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('crontab'),
  });
});
