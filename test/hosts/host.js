/** Runs a real CLI as a main agent that has Squad as an MCP server. Only its model is scripted. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { enableCli } from '../support/clis.js';
import { startModel } from '../support/model/index.js';

/** For each CLI, the arguments that come before the prompt of one headless turn. */
export const HEADLESS = {
  claude: ['-p'],
  codex: ['exec', '--skip-git-repo-check', '--sandbox', 'workspace-write'],
  opencode: ['run'],
  kimi: ['-p'],
  pi: ['-p'],
};

/** Installs a CLI with a scripted model of its own. Do so for every CLI before one of them registers the shim. */
export async function scriptedCli(squad, name, script) {
  const model = await startModel(script);
  const program = enableCli(squad.scratch, name, model.url);
  const over = new AbortController();
  onTestFinished(() => {
    over.abort();
    return model.close();
  });

  async function run(...args) {
    const running = promisify(execFile)(program, args, { cwd: squad.work, env: squad.env, signal: over.signal });
    running.child.stdin.end();
    return (await running).stdout.trim();
  }

  return {
    model,
    run,
    async registerShim(...flags) {
      const { code, stderr } = await squad.run(['install', name, '--approve', ...flags]);
      if (code !== 0) throw new Error(stderr);
    },
    /** One turn as the main agent, played by `play` (see `usingSquad`). Gives what the CLI printed. */
    host(play) {
      model.script = usingSquad(play);
      return run(...HEADLESS[name], 'Use Squad.');
    },
  };
}

/**
 * A model's script for one turn, written as a generator. `yield [tool, input]` calls one of Squad's tools and gives
 * the result as the model read it; the return value is the final answer.
 */
export function usingSquad(play) {
  const steps = play();
  return ({ toolResults: [seen] }) => {
    const { value, done } = steps.next(seen && resultIn(seen));
    return done ? value : { mcp: { server: 'squad', tool: value[0], input: value[1] } };
  };
}

/** For `yield*`: a call, and then the waits that the guide asks for while its job runs. */
export function* settled(tool, input) {
  let result = yield [tool, input];
  while (result.status === 'running') result = yield ['wait_subagent', { job_id: result.job_id }];
  return result;
}

/** Hosts put words of their own around a result, and some show its list of text blocks. */
function resultIn(text) {
  const json = /^\[?\{.*/m.exec(text);
  if (!json) throw new Error(`The host gave the model no result, but: ${text}`);
  const value = JSON.parse(json[0]);
  return Array.isArray(value) ? JSON.parse(value[0].text) : value;
}
