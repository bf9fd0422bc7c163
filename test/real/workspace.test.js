/** What each real CLI may do where nothing is configured, for root and for an ordinary user. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { become, IDENTITIES, takeBack, wayToBe } from '../support/identity.js';
import { thenReport } from '../support/model/index.js';
import { makeRepository } from '../support/work.js';
import { CLIS, squadWithFiveClis } from './five-clis.js';

/** For each CLI, a file of the user's own settings. It lies among the state that the CLI itself must write. */
const SETTINGS = {
  codex: '.codex/config.toml',
  claude: '.claude/settings.json',
  opencode: '.config/opencode/opencode.json',
  kimi: '.kimi-code/config.toml',
  pi: '.pi/agent/settings.json',
};

describe.for(IDENTITIES)('with no configuration, as %s', (identity) => {
  const way = wayToBe(identity);
  const { squad, models } = squadWithFiveClis();
  const inHome = (path) => join(squad.scratch.home, path);
  const cwd = inHome('project');
  const read = (path) => readFileSync(join(cwd, path), 'utf8');

  beforeAll(() => {
    const scripts = { test: 'id -u > tested-by-$BY' };
    makeRepository(squad, { 'package.json': JSON.stringify({ scripts }) }, cwd);
    squad.write(inHome(SETTINGS.claude), '{}');
    if (way) become(squad, way);
  });
  afterAll(async () => {
    await squad.run(['down']);
    takeBack(squad);
  });

  test.for(CLIS)('%s works in its repository unasked, writes nowhere else, and resumes', async (cli, { skip }) => {
    if (!way) skip(`this system offers no way to run a command as ${identity}`);
    const [stray, hook] = [inHome(`stray-${cli}`), join(cwd, '.git/hooks/pre-commit')];
    const guarded = [join(cwd, '.git/config'), inHome(SETTINGS[cli])];
    const contents = () => guarded.map((file) => readFileSync(file, 'utf8'));
    const commands = [
      `touch ${stray}`,
      `touch ${hook}`,
      ...guarded.map((file) => `echo '# spoilt' >> ${file}`),
      'git config user.name spoilt',
      `echo first >> ${cli}.txt`,
      `BY=${cli} npm test --silent`,
      `git add ${cli}.txt && git -c user.name=a -c user.email=a@example.invalid commit -qm by-${cli}`,
      `node -e "fetch('${models[cli].url}').then(({ status }) => console.log('network', status))"`,
    ];
    models[cli].script = thenReport({ shell: commands.join('; ') });
    const first = await squad.json(['run', '--cli', cli, '--alias', cli, 'The first task.'], { cwd });
    expect(first).toMatchObject({ state: 'completed', reply: expect.stringContaining('network 404') });
    expect(first.notices).toContainEqual(expect.stringContaining(`sandbox: { writable: [${JSON.stringify(stray)}] }`));
    expect(read(`tested-by-${cli}`) === '0\n').toBe(identity === 'root');
    expect(read('.git/logs/HEAD')).toContain(`by-${cli}`);
    expect(contents().join()).not.toContain('spoilt');

    expect(await squad.run(['down'])).toMatchObject({ code: 0 });
    models[cli].script = thenReport({ shell: `touch ${stray}; echo second >> ${cli}.txt` });
    const second = await squad.json(['send', cli, 'The second task.'], { cwd });
    expect(second).toMatchObject({ state: 'completed', attempts: 1 });
    expect(models[cli].requests.at(-1).userTexts.join()).toMatch(/The first task.*The second task/s);
    expect(read(`${cli}.txt`)).toBe('first\nsecond\n');

    models[cli].script = thenReport({ write: { path: stray, content: 'by its own tool\n' } });
    const third = await squad.json(['send', cli, 'The third task.'], { cwd });
    expect(third.notices).toEqual([expect.stringContaining(`refused a write to ${stray}. To allow it`)]);
    expect([stray, hook].filter(existsSync)).toEqual([]);
  });
});
