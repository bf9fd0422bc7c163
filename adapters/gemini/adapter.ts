import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { chosenGeminiLogin } from '../common/gemini-login.ts';
import { textIn } from '../common/settings.ts';
import { flag, handOver, presetAdapter } from '../presets/adapter.ts';
import { systemFiles, withSettings } from '../presets/system-settings.ts';
import { gemini } from './cli.ts';
import { policyFor } from './policy.ts';
import { ownTrust } from './project.ts';
import { GeminiSideChannel } from './side-channel.ts';

export const geminiAdapter = presetAdapter(gemini, {
  args: ['--acp'],
  traits: {
    modes: { auto: 'default', prompt: 'default', readonly: 'default' },
    runsDollarCommands: true,
    losesEarlyCancel: true,
    alwaysAnswers: true,
    hasModelFlag: true,
    toolNameOf({ _meta }) {
      const [server, tool] = ['server_name', 'tool_name'].map((key) => textIn([_meta], 'gemini-cli', 'mcp', key));
      return server && `${server}_${tool}`;
    },
  },

  prepare(launch) {
    if (launch.profile === 'readonly') checkPolicyIsRead(launch);
    const policy = handOver(launch, 'gemini-policy.toml', policyFor(launch.profile));
    // In a folder that it does not trust, such as a new worktree, it drops GEMINI.md and every MCP server. Squad starts
    // it only where the project has nothing that needs trust, or has been given it.
    const isTrusted = ownTrust(launch, launch.cwd) ?? true;
    return {
      args: [...flag('--admin-policy', policy), ...flag('--model', launch.model)],
      env: { GEMINI_CLI_TRUST_WORKSPACE: String(isTrusted), ...loginByVariables(launch) },
    };
  },

  sideChannel: () => new GeminiSideChannel(),
});

const systemOf = ({ env }: Launch) => systemFiles(env, 'GEMINI_CLI', 'gemini-cli', 'GeminiCli');

/** Gemini CLI passes over `--admin-policy` on a machine whose administrator has policies. */
function checkPolicyIsRead(launch: Launch): void {
  const folder = join(systemOf(launch).folder, 'policies');
  if (existsSync(folder) && readdirSync(folder).some((name) => name.endsWith('.toml'))) {
    throw invalid(`The policies in ${folder} keep Squad from making Gemini CLI read-only. Use prompt, or another CLI`);
  }
}

/** With a key alone it opens a new conversation, but it reopens one only if its settings name a kind of login. */
function loginByVariables(launch: Launch): Record<string, string> {
  if (chosenGeminiLogin(launch) || launch.env.GOOGLE_GEMINI_BASE_URL) return {};
  const { defaults } = systemOf(launch);
  if (textIn([withSettings(defaults, {})], 'security', 'auth', 'selectedType')) return {};
  const selectedType = launch.env.GOOGLE_GENAI_USE_VERTEXAI === 'true' ? 'vertex-ai' : 'gemini-api-key';
  const settings = withSettings(defaults, { security: { auth: { selectedType } } });
  return { GEMINI_CLI_SYSTEM_DEFAULTS_PATH: handOver(launch, 'gemini-defaults.json', settings) };
}
