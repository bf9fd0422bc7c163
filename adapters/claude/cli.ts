import { join } from 'node:path';
import type { Cli } from '../adapter.ts';
import { keychainIn } from '../keychain.ts';
import { claudeProjectFiles, isTrustedInClaude } from './project.ts';
import { claudeProviderVariables } from './provider.ts';

export const claude: Cli = {
  name: 'claude',
  label: 'Claude Code',
  command: ['claude'],
  testedVersion: '2.1.358',
  installHint: 'Install it with `npm install -g @anthropic-ai/claude-code`.',
  loginHint: 'Log in with `claude auth login`.',
  capabilities: {
    resume: true,
    steer: true,
    permissions: true,
    questions: true,
    usage: true,
    cost: true,
    context: true,
    compactions: true,
    instructions: true,
    toolList: true,
    mcp: true,
    model: true,
    effort: true,
  },
  profiles: {
    claude_sandbox: {
      level: 'workspace',
      summary: "Runs every tool unasked, inside Squad's sandbox.",
      runsAs: 'claude_auto',
      withoutSandbox: 'claude_prompt',
    },
    claude_auto: { level: 'full', summary: 'Bypasses permissions. As root it only accepts edits.' },
    claude_workspace: {
      level: 'workspace',
      summary: 'Edits files in its directory. Whatever would ask is denied.',
      withoutSandbox: 'claude_workspace',
    },
    claude_prompt: { level: 'prompt', summary: 'Asks before it edits a file or runs a command.' },
    claude_plan: {
      level: 'prompt',
      summary: 'Plans first and has the plan reviewed, then asks as claude_prompt does.',
    },
    claude_readonly: {
      level: 'readonly',
      summary: 'Has only the tools that read and search files, and runs no hooks.',
    },
  },
  commonProfiles: {
    readonly: 'claude_readonly',
    prompt: 'claude_prompt',
    workspace: 'claude_sandbox',
    full: 'claude_auto',
  },
  // It does without writing `~/.claude.json`, which lists the user's MCP servers and trusted repositories.
  statePaths: ({ HOME, CLAUDE_CONFIG_DIR }) => [
    {
      path: CLAUDE_CONFIG_DIR || join(HOME, '.claude'),
      except: ['settings.json', 'CLAUDE.md', 'agents', 'commands', 'hooks', 'rules', 'skills', 'local'],
    },
    keychainIn(HOME),
  ],
  projectFiles: claudeProjectFiles,
  trustsProject: isTrustedInClaude,
  hostVariables: [
    'CLAUDECODE',
    'CLAUDE_PID',
    'CLAUDE_EFFORT',
    'CLAUDE_PROJECT_DIR',
    'CLAUDE_CODE_SESSION_*',
    'CLAUDE_CODE_CHILD_SESSION',
    'CLAUDE_CODE_ENTRYPOINT',
    'CLAUDE_CODE_EXECPATH',
    'CLAUDE_CODE_MESSAGING_*',
    'CLAUDE_CODE_SSE_PORT',
  ],
  providerVariables: claudeProviderVariables,
  accountVariables: [
    'HOME',
    'CLAUDE_CONFIG_DIR',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'CLAUDE_CODE_USE_*',
    'ANTHROPIC_*KEY',
    'ANTHROPIC_*TOKEN',
    'ANTHROPIC_*BASE_URL',
    'ANTHROPIC_PROFILE',
    'ANTHROPIC_VERTEX_PROJECT_ID',
    'ANTHROPIC_FOUNDRY_RESOURCE',
    'AWS_PROFILE',
    'AWS_REGION',
    'AWS_ACCESS_KEY_ID',
    'AWS_BEARER_TOKEN_BEDROCK',
    'CLOUD_ML_REGION',
    'GOOGLE_APPLICATION_CREDENTIALS',
  ],
  attachArguments: (nativeId) => ['--resume', nativeId],
  load: async () => (await import('./adapter.ts')).claudeAdapter,
};
