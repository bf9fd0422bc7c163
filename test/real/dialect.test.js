/** The same scripts in the real Claude Code's own Workflow tool, and in Squad. Only the models are scripted. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptedCli } from '../hosts/host.js';
import { ownSquad } from '../support/fixtures.js';
import { makeRepository } from '../support/work.js';
import { FILES, PLUGIN_AGENT, SCRIPTS } from './dialect-scripts.js';

const MAIN = 'MAIN: use a workflow';

/** Answers a script's calls, and notes each as its model got it. */
function callee(calls) {
  return ({ prompt, tools, system, model, effort, toolResults }) => {
    if (toolResults.length > 0) return 'Given';
    const [, words, given] = /CALL ([^{\n]*)(\{.*)?/.exec(prompt);
    calls.push({
      words,
      model: /haiku|sonnet|opus/.exec(model)?.[0],
      isHigh: effort === 'high' && words.startsWith('effort'),
      role: /ROLE-\w+/.exec(system)?.[0],
      inWorktree: /working directory: .*\/worktrees\//i.test(system),
    });
    if (!given) return `re ${words}`;
    return tools.includes('StructuredOutput')
      ? { tool: { name: 'StructuredOutput', input: JSON.parse(given) } }
      : given;
  };
}

const sorted = (calls) => calls.toSorted((a, b) => a.words.localeCompare(b.words));

async function installPlugin(squad, claude) {
  const market = join(squad.scratch.root, 'market');
  const catalog = { name: 'market', owner: { name: 'Test' }, plugins: [{ name: 'toolkit', source: './toolkit' }] };
  squad.write(join(market, '.claude-plugin/marketplace.json'), JSON.stringify(catalog));
  squad.write(join(market, 'toolkit/.claude-plugin/plugin.json'), '{"name": "toolkit", "version": "1.0.0"}');
  squad.write(join(market, 'toolkit/agents/tester.md'), PLUGIN_AGENT);
  await claude.run('plugin', 'marketplace', 'add', market);
  await claude.run('plugin', 'install', 'toolkit@market');
}

test.for(Object.keys(SCRIPTS))('%s', { timeout: 300_000 }, async (title) => {
  const { script, args } = SCRIPTS[title];
  const squad = ownSquad();
  makeRepository(squad, FILES);
  const [inClaude, onClaude, onPi] = [[], [], []];
  let resultFile;
  const claude = await scriptedCli(squad, 'claude', (request) => {
    if (request.userTexts[0] !== MAIN) return callee(inClaude)(request);
    resultFile ??= /<output-file>(.*?)<\/output-file>/.exec(request.system + request.prompt)?.[1];
    return request.prompt === MAIN ? { tool: { name: 'Workflow', input: { script, args } } } : 'Done';
  });
  await scriptedCli(squad, 'pi', callee(onPi));
  if (script.includes('toolkit:')) await installPlugin(squad, claude);
  await claude.run('-p', MAIN, '--allowedTools', 'Workflow');
  const { result } = JSON.parse(readFileSync(resultFile, 'utf8'));
  expect(inClaude.length).toBeGreaterThan(2);

  claude.model.script = callee(onClaude);
  for (const cli of ['claude', 'pi']) {
    const { state, error, output } = await squad.call('workflows.run', { script, args, cli });
    expect({ state, error, output }).toEqual({ state: 'completed', output: result });
  }
  expect(sorted(onClaude)).toEqual(sorted(inClaude));
  const portable = (calls) => sorted(calls).map(({ words, role }) => [words, role]);
  expect(portable(onPi)).toEqual(portable(inClaude));
});
