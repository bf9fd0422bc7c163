import { ANY_PROVIDERS_ACCOUNT } from '../common/account-variables.ts';
import type { Cli } from '../common/adapter.ts';
import { acpProviderVariables } from './provider.ts';

/** How the adapter answers an agent's permission requests: it allows all, relays them, or denies all but reading. */
export const ANSWERING = ['auto', 'prompt', 'readonly'];

/** Squad enforces these itself, by its sandbox and by how it answers the agent's permission requests. */
export const ACP_PROFILES: Pick<Cli, 'profiles' | 'commonProfiles'> = {
  profiles: {
    workspace: {
      level: 'workspace',
      summary: "Runs every tool unasked, inside Squad's sandbox.",
      runsAs: 'auto',
      withoutSandbox: 'prompt',
    },
    full: {
      level: 'full',
      summary: 'Allows every tool. Questions and plan reviews are still relayed.',
      runsAs: 'auto',
    },
    prompt: { level: 'prompt', summary: 'Relays each permission request that the agent makes.' },
    readonly: {
      level: 'readonly',
      summary: 'Denies all but reading, searching and fetching. Binds only what the agent asks about.',
    },
  },
  commonProfiles: { readonly: 'readonly', prompt: 'prompt', workspace: 'workspace', full: 'full' },
};

/** What the protocol itself allows. An agent may have less. */
export const ACP_CAPABILITIES: Cli['capabilities'] = {
  resume: true,
  steer: false,
  images: true,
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
};

/** An agent from the user's config. What it turns out to lack is refused when a conversation opens. */
export function acpCli(name: string, command: string[]): Cli {
  return {
    name,
    label: name,
    command,
    installHint: `Install ${command[0]}, or correct the command of ${name} in Squad's config.`,
    loginHint: `Run ${command[0]} in a terminal and log in.`,
    capabilities: ACP_CAPABILITIES,
    ...ACP_PROFILES,
    mainAgentVariables: [],
    accountVariables: [...ANY_PROVIDERS_ACCOUNT, 'GEMINI_CLI_HOME'],
    providerVariables: (place) => acpProviderVariables(name, place),
    load: async () => (await import('./adapter.ts')).acpAdapter({ label: name, runsSlashCommands: true }),
  };
}
