import { ANY_PROVIDERS_ACCOUNT } from '../common/account-variables.ts';
import type { Cli } from '../common/adapter.ts';
import { variablesOfUnknownCli } from '../common/providers.ts';

/** A plain terminal program from the user's config. Squad enforces its profiles by what it types. */
export function ptyCli(name: string, command: string[], inputLine?: string): Cli {
  return {
    name,
    label: name,
    command,
    installHint: `Install ${command[0]}, or correct the command of ${name} in Squad's config.`,
    loginHint: `Run ${command[0]} in a terminal and log in.`,
    capabilities: {
      resume: false,
      steer: false,
      images: false,
      permissions: true,
      questions: false,
      usage: false,
      cost: false,
      context: false,
      compactions: false,
      instructions: false,
      toolList: false,
      mcp: false,
      model: false,
      effort: false,
    },
    profiles: {
      workspace: {
        level: 'workspace',
        summary: "Approves each approval menu and y/n prompt, inside Squad's sandbox.",
        runsAs: 'auto',
        withoutSandbox: 'prompt',
      },
      full: { level: 'full', summary: 'Approves each approval menu and y/n prompt.', runsAs: 'auto' },
      prompt: { level: 'prompt', summary: 'Relays each approval menu and y/n prompt.' },
      readonly: {
        level: 'readonly',
        summary: 'Rejects each approval menu and y/n prompt. Binds only what the program asks about.',
      },
    },
    commonProfiles: { readonly: 'readonly', prompt: 'prompt', workspace: 'workspace', full: 'full' },
    mainAgentVariables: [],
    providerVariables: () => variablesOfUnknownCli(name, command),
    accountVariables: ANY_PROVIDERS_ACCOUNT,
    load: async () => (await import('./adapter.ts')).ptyAdapter(inputLine),
  };
}
