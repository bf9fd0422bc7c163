import { existsSync, readdirSync } from 'node:fs';
import { invalid } from '../common/failure.ts';
import { textIn } from '../common/settings.ts';
import { flag, handOver, onlyOwnServers, presetAdapter } from '../presets/adapter.ts';
import { gemini } from './cli.ts';
import { loginVariables } from './login.ts';
import { policyFor } from './policy.ts';
import { ownTrust } from './project.ts';
import { GeminiSideChannel } from './side-channel.ts';

const ESCAPE = '\x1b';

export const geminiAdapter = presetAdapter(gemini, {
  args: ['--acp'],
  // With a Google login that is missing or has expired, it would otherwise open a browser for a job that nobody watches.
  env: { NO_BROWSER: 'true' },
  traits: {
    modes: { auto: 'default', prompt: 'default', readonly: 'default' },
    // A dollar sign starts a command as a slash does. A space of no width hides it.
    escapePrompt: (text) => (/^\s*\$/.test(text) ? `\u200b${text}` : text),
    losesEarlyCancel: true,
    alwaysAnswers: true,
    forgetsStoppedTurns: true,
    turnLimit: 'took the model to be in a loop (model.disableLoopDetection), or reached model.maxSessionTurns',
    hasModelFlag: true,
    // The escape character keeps this from matching a reply, since JSON never holds one as it is.
    loginPrompt: new RegExp(`${ESCAPE}\\[0JEnter the authorization code`),
    toolNameOf({ _meta }) {
      const [server, tool] = ['server_name', 'tool_name'].map((key) => textIn([_meta], 'gemini-cli', 'mcp', key));
      return server && `${server}_${tool}`;
    },
  },

  prepare(launch) {
    if (launch.profile === 'readonly') checkPolicyIsRead();
    const policy = handOver(launch, 'gemini-policy.toml', policyFor(launch.profile));
    // In a folder that it does not trust, such as a new worktree, it drops GEMINI.md and every MCP server. Squad starts
    // it only where the project has nothing that needs trust, or has been given it.
    const isTrusted = ownTrust(launch, launch.cwd) ?? true;
    return {
      args: [...flag('--admin-policy', policy), ...flag('--model', launch.model), ...onlyOwnServers(launch)],
      env: { GEMINI_CLI_TRUST_WORKSPACE: String(isTrusted), ...loginVariables(launch) },
    };
  },

  sideChannel: () => new GeminiSideChannel(),
});

/** Gemini CLI passes over `--admin-policy` on a machine whose administrator has policies. */
function checkPolicyIsRead(): void {
  const folder = `${process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli'}/policies`;
  if (existsSync(folder) && readdirSync(folder).some((name) => name.endsWith('.toml'))) {
    throw invalid(`The policies in ${folder} keep Squad from making Gemini CLI read-only. Use prompt, or another CLI`);
  }
}
