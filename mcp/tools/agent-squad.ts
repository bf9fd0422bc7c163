/** The tools as `agent-squad-mcp` has them. */

import { storeAnswer } from '../../engine/api/choices.ts';
import { running, type Tool } from './tool.ts';

export function forAgentSquad(tool: Tool): Tool {
  if (tool.name !== 'resolve_choice') return tool;
  const description = "Answer a subagent's question or permission request. Its job goes on at your next send or wait.";
  return { ...tool, description, ...running(storeAnswer) };
}
