import { z } from 'zod';
import { OPERATIONS } from '../../client/engine.ts';
import { resolving } from '../tools/choices.ts';
import { TOOLS } from '../tools/table.ts';
import type { Tool } from '../tools/tool.ts';

/** By default this only stores an answer, or the message that Agent Squad's callers send next is a second turn. */
const storing = OPERATIONS['choices.resolve'].input.extend({
  resume: z.boolean().default(false).describe('true: the job goes on at once'),
});

function forAgentSquad(tool: Tool): Tool {
  if (tool.name !== 'resolve_choice') return tool;
  const description = "Answer a subagent's question or permission request. Its job goes on at your next send or wait.";
  return { ...tool, description, ...resolving(storing) };
}

/** The server's name and tools, where it was started as `agent-squad-mcp`. Its results keep the fields that Agent Squad's had. */
export const AGENT_SQUAD_SERVER = { name: 'agent-squad', tools: TOOLS.map(forAgentSquad), keepsEveryField: true };
