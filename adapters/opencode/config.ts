import { type ParseError, parse } from 'jsonc-parser';
import { type Launch, MCP_TOOL_TIMEOUT_MS } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { saveStateFile } from '../common/state-file.ts';
import { harmlessConfig, merged } from './project.ts';

const INSTRUCTIONS = 'opencode-instructions.md';

interface Config {
  agent?: object;
  experimental?: object;
  instructions?: string[];
}

/** The variables with Squad's settings, which opencode lays over the user's files. */
export function configFor(launch: Launch): Record<string, string> {
  const callers = callersConfig(launch.env.OPENCODE_CONFIG_CONTENT);
  const project = launch.untrusted && harmlessConfig(launch.untrusted);
  const own: Config = merged(project ?? {}, { ...callers });
  const config = {
    ...own,
    // A title costs a request, to a model of opencode's choosing.
    agent: { ...own.agent, title: { disable: true } },
    experimental: {
      ...own.experimental,
      // A denied tool would end the turn without a word.
      continue_loop_on_deny: true,
      ...(launch.mcpServers?.length && { mcp_timeout: MCP_TOOL_TIMEOUT_MS }),
    },
    // A caller that is itself an opencode subagent has its own role in this variable.
    instructions: [
      ...(project?.instructions ?? []),
      ...(callers.instructions ?? []).filter((file) => !`${file}`.endsWith(`/${INSTRUCTIONS}`)),
      ...instructionFiles(launch),
    ],
  };
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    // An agent in the background would work on after the turn's result.
    OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: 'false',
    ...(project && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
  };
}

function callersConfig(text: string | undefined): Config {
  if (!text) return {};
  const errors: ParseError[] = [];
  const config = parse(text, errors, { allowTrailingComma: true });
  if (errors.length === 0 && config && typeof config === 'object') return config;
  throw invalid('OPENCODE_CONFIG_CONTENT is not a JSON object. Correct it or unset it');
}

/** A file adds to the system prompt, where an agent's `prompt` would replace it. */
function instructionFiles(launch: Launch): string[] {
  return launch.instructions ? [saveStateFile(launch, INSTRUCTIONS, launch.instructions)] : [];
}
