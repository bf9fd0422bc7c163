/** How an agent's limits are kept on one CLI: by that CLI's list of tools where it has one, and else by a lower level. */
import type { Cli, Launch, Level } from '../../../adapters/common/adapter.ts';
import { SquadError } from '../../base/index.ts';
import type { Agent } from './agent.ts';
import { canWrite } from './tools.ts';

export interface Ceiling {
  level: Level;
  because: string;
}

export function enforceLimits(cli: Cli, agent: Agent | undefined): { tools?: Launch['tools']; ceilings: Ceiling[] } {
  if (!agent) return { ceilings: [] };
  const ceilings = agent.limits.map(({ level, rule }) => {
    if (level) return { level, because: `the agent ${agent.name} has ${rule}` };
    throw new SquadError(
      'validation_error',
      `The agent ${agent.name} has ${rule}, and Squad cannot limit which files are read.`,
      `In ${agent.path}, allow that tool whole or not at all.`,
    );
  });
  if (agent.tools === 'all') return { ceilings };
  const tools = agent.tools === 'none' ? [] : agent.tools;
  const listed = [agent.tools].flat().join(', ');
  const because = `${cli.label} cannot be limited to the tools of ${agent.name} (${listed})`;
  if (cli.capabilities.toolList) {
    const onlyEdits =
      tools !== 'builtins' && tools.includes('edit') && !tools.includes('write') && !tools.includes('bash');
    return {
      tools,
      ceilings: cli.editCreatesFiles && onlyEdits ? [...ceilings, { level: 'prompt', because }] : ceilings,
    };
  }
  const isReading = tools !== 'builtins' && !canWrite(tools);
  return { ceilings: [...ceilings, { level: isReading ? 'readonly' : 'prompt', because }] };
}
