import { ANY_PROVIDERS_ACCOUNT } from '../account-variables.ts';
import type { Cli } from '../adapter.ts';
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
    pi_auto: { level: 'full', summary: 'Runs every tool unasked, as pi itself does. It has no sandbox.' },
    pi_prompt: { level: 'prompt', summary: 'Asks before any tool but those that read and search files.' },
    pi_readonly: {
      level: 'readonly',
      summary: "Has only the tools that read and search files, and loads none of the project's extensions.",
    },
  },
  commonProfiles: { auto: 'pi_auto', prompt: 'pi_prompt', readonly: 'pi_readonly' },
  hostVariables: [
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
