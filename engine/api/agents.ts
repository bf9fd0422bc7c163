import { z } from 'zod';
import type { Home } from '../base/home.ts';
import {
  type AgentScope,
  type Agents,
  agentScope,
  describeAgent,
  loadAgents,
  namedAgent,
  summarizeAgent,
} from '../config/agents/catalog.ts';
import { type Caller, existingDirectory } from '../model/caller.ts';
import { operation } from './operation.ts';

const where = { cwd: z.string().optional(), agentScope };

export const listAgents = operation(z.object(where), async ({ home }, caller, args) => {
  const { agents, problems } = agentsOf(home, caller, args);
  return { agents: agents.map(summarizeAgent), problems };
});

export const showAgent = operation(z.object({ agent: z.string(), ...where }), async ({ home }, caller, args) => ({
  agent: describeAgent(namedAgent(agentsOf(home, caller, args), args.agent)),
}));

export function agentsOf(home: Home, caller: Caller, args: { cwd?: string; agentScope?: AgentScope }): Agents {
  return loadAgents(home, existingDirectory(caller, args.cwd ?? '.'), caller.env, args.agentScope);
}
