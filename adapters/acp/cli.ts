import { ANY_PROVIDERS_ACCOUNT } from '../account-variables.ts';
import type { Cli } from '../adapter.ts';
import { acpProviderVariables } from './provider.ts';

/** Squad enforces these itself, by how it answers the agent's permission requests. */
export const ACP_PROFILES: Pick<Cli, 'profiles' | 'commonProfiles'> = {
  profiles: {
    auto: { level: 'full', summary: 'Allows every tool. Questions and plan reviews are still relayed.' },
    prompt: { level: 'prompt', summary: 'Relays each permission request that the agent makes.' },
    readonly: {
      level: 'readonly',
      summary: 'Denies all but reading, searching and fetching. Binds only what the agent asks about.',
    },
  },
  commonProfiles: { auto: 'auto', prompt: 'prompt', readonly: 'readonly' },
};

/** An agent from the user's config. What it turns out to lack is refused when a conversation opens. */
export function acpCli(name: string, command: string[]): Cli {
  return {
    name,
    label: name,
    command,
    installHint: `Install ${command[0]}, or correct the command of ${name} in Squad's config.`,
    loginHint: `Run ${command[0]} in a terminal and log in.`,
    capabilities: {
      resume: true,
      steer: false,
      permissions: true,
      questions: true,
      usage: true,
      cost: false,
      context: true,
      compactions: false,
      instructions: false,
      toolList: false,
      mcp: true,
      model: true,
      effort: true,
    },
    ...ACP_PROFILES,
    hostVariables: [],
    accountVariables: [...ANY_PROVIDERS_ACCOUNT, 'GEMINI_CLI_HOME'],
    providerVariables: acpProviderVariables,
    load: async () => (await import('./adapter.ts')).acpAdapter({ label: name, runsSlashCommands: true }),
  };
}
