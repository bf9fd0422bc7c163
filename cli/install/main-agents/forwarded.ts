/** Codex gives a server little more than HOME and PATH, and a subagent has only what the server has. */

import type { Environment, Home } from '../../../engine/base/index.ts';
import { keptForAnyCli, loadHomeConfig } from '../../../engine/config/index.ts';
import type { SettingsFile } from '../edit/settings-file.ts';

const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'];

const ALWAYS = [
  ...['SQUAD_HOME', 'SQUAD_REDIS_URL', 'SQUAD_HOST', 'SQUAD_TIMEOUT', 'SQUAD_ATTEMPTS', 'AGENT_SQUAD_OWNER_CLI'],
  ...['CODEX_HOME', 'CLAUDE_CONFIG_DIR', 'KIMI_CODE_HOME', 'PI_CODING_AGENT_DIR', 'OPENCODE_CONFIG_DIR'],
  ...['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_RUNTIME_DIR', 'DBUS_SESSION_BUS_ADDRESS'],
  ...['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN', 'OPENAI_API_KEY', 'GEMINI_API_KEY'],
  ...['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'SSH_AUTH_SOCK', 'DOCKER_HOST', 'VIRTUAL_ENV', 'CONDA_PREFIX'],
  ...['AWS_PROFILE', 'AWS_REGION', 'AWS_ENDPOINT_URL', 'CLOUDSDK_CORE_PROJECT', 'KUBECONFIG', 'DATABASE_URL'],
  ...PROXIES.flatMap((name) => [name, name.toLowerCase()]),
];

/** Variables that set a coding CLI up. They are too many to list, so those that are set now are taken. */
const OF_A_CLI =
  /^(ANTHROPIC|CLAUDE_CODE|OPENAI|CODEX|OPENCODE|KIMI|PI|GEMINI|GOOGLE|QWEN|COPILOT|FACTORY|DISABLE)_|_API_KEY$/;

/** Without these, a subagent's tools would work on the default account of a cloud or cluster. */
const OF_A_TARGET = /^(AWS|AZURE|CLOUDSDK)_|^KUBE/;

/** Names only: no value is written to the main agent's file. */
export function forwardedVariables(home: Home, env: Environment, codexConfig: SettingsFile): string[] {
  const config = loadHomeConfig(home, env);
  const providers: ({ env_key?: unknown } | undefined)[] = Object.values(codexConfig.get(['model_providers']) ?? {});
  const kept = keptForAnyCli(env, config, home.root);
  const names = [
    ...ALWAYS,
    ...config.env.allow.filter((name) => !name.includes('*')),
    ...providers.map((provider) => provider?.env_key).filter((name) => typeof name === 'string'),
    ...Object.keys(kept.shared).filter((name) => OF_A_CLI.test(name) || OF_A_TARGET.test(name)),
    ...Object.values(kept.providers).flatMap((variables) => Object.keys(variables)),
  ];
  return [...new Set(names)];
}
