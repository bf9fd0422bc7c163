import { expect, test } from 'vitest';
import { scriptedCli } from '../hosts/host.js';
import { ownSquad } from '../support/fixtures.js';
import { thenReport } from '../support/model/index.js';
import { shellWord } from '../support/redis.js';
import { programFile } from '../support/squad.js';

test.for([
  ['has never run', []],
  ['runs', [['up', '--workers', '0']]],
])("a command in Codex's sandbox blames the sandbox and names the way out, where Squad %s", async ([, before]) => {
  const squad = ownSquad();
  for (const args of before) await squad.run(args);
  const command = `${[process.execPath, programFile('squad')].map(shellWord).join(' ')} run --no-stdin --cli mock hi`;
  const codex = await scriptedCli(squad, 'codex', thenReport({ shell: command }));
  // A real home is outside what the sandbox may write, but a scratch one is in the temporary directory.
  const closedTemp = ['slash_tmp', 'tmpdir_env_var'].flatMap((name) => [
    '-c',
    `sandbox_workspace_write.exclude_${name}=true`,
  ]);
  const said = await codex.run('exec', '--skip-git-repo-check', '-s', 'workspace-write', ...closedTemp, 'Run it.');
  expect(said).toMatch(/sandbox forbids this.*use Squad's MCP tools/s);
  expect(squad.mockLog()).toEqual([]);
});
