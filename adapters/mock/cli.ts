import { join } from 'node:path';
import { ACP_PROFILES } from '../acp/cli.ts';
import type { Cli } from '../common/adapter.ts';
import { programPath } from '../common/programs.ts';

export const mock: Cli = {
  name: 'mock',
  label: 'Mock (offline, no model)',
  command: [process.execPath, programPath('mock')],
  installHint: 'The mock is part of Squad. Install Squad again.',
  loginHint: 'Unset SQUAD_MOCK_LOGGED_OUT, and leave [fail 401] out of the prompt.',
  capabilities: {
    resume: true,
    steer: true,
    images: true,
    permissions: true,
    questions: true,
    usage: true,
    cost: true,
    context: true,
    compactions: true,
    instructions: true,
    toolList: false,
    mcp: false,
    model: true,
    effort: true,
  },
  ...ACP_PROFILES,
  statePaths: ({ SQUAD_HOME = '', SQUAD_MOCK_DIR, SQUAD_MOCK_LOG }) => [
    { path: SQUAD_MOCK_DIR || join(SQUAD_HOME, 'mock') },
    ...(SQUAD_MOCK_LOG ? [{ path: SQUAD_MOCK_LOG, initially: '' }] : []),
  ],
  mainAgentVariables: [],
  load: async () => (await import('../acp/adapter.ts')).acpAdapter({ label: 'mock', steerMethod: '_mock/steer' }),
};
