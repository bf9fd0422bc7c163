/** Runs a real CLI as a main agent that has Squad as an MCP server. Only its model is scripted. */
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { enableCli } from '../support/clis.js';
import { startModel } from '../support/model/index.js';
import { inTerminal } from '../support/terminal.js';

/** For each CLI, the arguments that come before the prompt of one headless turn. */
export const HEADLESS = {
  claude: ['-p'],
  codex: ['exec', '--skip-git-repo-check', '--sandbox', 'workspace-write'],
  opencode: ['run'],
  kimi: ['-p'],
  pi: ['-p'],
};

/** Gives the answers that each CLI asks for when it is first opened in a directory. */
const FIRST_RUN = {
  claude(squad) {
    const file = join(squad.scratch.home, '.claude.json');
    const answers = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ['dummy'] },
      projects: { [squad.work]: { hasTrustDialogAccepted: true } },
    };
    squad.write(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...answers }));
  },
  codex(squad) {
    const file = join(squad.scratch.home, '.codex/config.toml');
    squad.write(file, `${readFileSync(file, 'utf8')}\n[projects."${squad.work}"]\ntrust_level = "trusted"\n`);
  },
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
    /** Opens the CLI in a terminal, as a person does, with one prompt. Register the shim first. */
    interactive(script) {
      FIRST_RUN[name](squad);
      // The CLI makes requests of its own too, such as for the conversation's title.
      const isOfTurn = ({ tools, userTexts }) => tools.length > 0 && userTexts.includes('Use Squad.');
      model.script = (request) => (isOfTurn(request) ? script(request) : 'Aside');
      return inTerminal(squad, ['Use Squad.'], { program, columns: 120, rows: 50 });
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
