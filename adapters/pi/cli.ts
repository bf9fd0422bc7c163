import { join } from 'node:path';
import { ANY_PROVIDERS_ACCOUNT } from '../common/account-variables.ts';
import type { Cli } from '../common/adapter.ts';
import { piProviderVariables } from './provider.ts';

export const pi: Cli = {
  name: 'pi',
  label: 'pi',
  command: ['pi'],
  testedVersion: '1.10.0',
  installHint: 'Install it with `npm install -g @earendil-works/pi-coding-agent`.',
  loginHint: "Log in with `pi auth login PROVIDER`, or set the provider's API key.",
  capabilities: {
    resume: true,
    steer: true,
    images: true,
    permissions: true,
    questions: false,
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
    pi_sandbox: {
      level: 'workspace',
      summary: "Runs every tool unasked, inside Squad's sandbox.",
      runsAs: 'pi_auto',
      withoutSandbox: 'pi_prompt',
    },
    pi_auto: { level: 'full', summary: 'Runs every tool unasked, as pi itself does. No sandbox.' },
    pi_prompt: { level: 'prompt', summary: 'Asks before any tool but those that read and search files.' },
    pi_readonly: {
      level: 'readonly',
      summary: "Has only the tools that read and search files, and loads none of the project's extensions.",
    },
  },
  commonProfiles: { readonly: 'pi_readonly', prompt: 'pi_prompt', workspace: 'pi_sandbox', full: 'pi_auto' },
  statePaths: ({ HOME, PI_CODING_AGENT_DIR }) => [
    { path: join(HOME, '.pi'), isOptional: true },
    {
      path: PI_CODING_AGENT_DIR || join(HOME, '.pi/agent'),
      except: [
        'settings.json',
        'models.json',
        'mcp.json',
        'trust.json',
        'AGENTS.md',
        'SYSTEM.md',
        'APPEND_SYSTEM.md',
        'agents',
        'extensions',
        'prompts',
        'skills',
      ],
    },
  ],
  mainAgentVariables: [
    'AI_AGENT',
    'PI_CODING_AGENT',
    'PI_SESSION_ID',
    'PI_SESSION_FILE',
    'PI_PROVIDER',
    'PI_MODEL',
    'PI_REASONING_LEVEL',
  ],
  providerVariables: piProviderVariables,
  accountVariables: [...ANY_PROVIDERS_ACCOUNT, 'PI_CODING_AGENT_DIR'],
  attachArguments: (nativeId) => ['--session', nativeId],
  load: async () => (await import('./adapter.ts')).piAdapter,
};
