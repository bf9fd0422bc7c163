import { z } from 'zod';
import { agentScope, agentsOf, describeAgent, namedAgent, summarizeAgent } from '../config/agents/catalog.ts';
import { operation } from './operation.ts';

const where = { cwd: z.string().optional(), agentScope };

export const listAgents = operation(z.object(where), async ({ home }, caller, args) => {
  const { agents, problems } = agentsOf(home, caller, args);
  return { agents: agents.map(summarizeAgent), problems };
});

export const showAgent = operation(z.object({ agent: z.string(), ...where }), async ({ home }, caller, args) => ({
  agent: describeAgent(namedAgent(agentsOf(home, caller, args), args.agent)),
}));
