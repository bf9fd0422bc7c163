import { realpathSync } from 'node:fs';
import { agentSquadProgram } from '../adapters/common/programs.ts';
import { type Home, SquadError } from '../engine/base/index.ts';
import type { Caller } from '../engine/model/index.ts';
import { subagentOfMarker } from '../workers/keeper/protocol.ts';
import { shellOf } from '../workers/processes/shell.ts';
import { inheritedMarker } from '../workers/processes/tree.ts';

/** This process as a caller. A subagent is known by its process tree, since hosts filter what MCP servers inherit. */
export function processCaller(home: Home, cwd = workingDirectory()): Caller {
  const subagentId = subagentOfMarker(home, inheritedMarker());
  const shell = () => shellOf(process.env);
  return {
    cwd,
    env: process.env,
    shell,
    subagentId,
    // Programs that were written for Agent Squad may rely on the variables that a spare lacks.
    takesNoSpares: agentSquadProgram() !== undefined,
  };
}

function workingDirectory(): string {
  try {
    return realpathSync(process.cwd());
  } catch {
    throw new SquadError('validation_error', 'The current directory no longer exists.', 'Change to one that does.');
  }
}
