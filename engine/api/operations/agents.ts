import { z } from 'zod';
import {
  type AgentScope,
  type Agents,
  agentScope,
  describeAgent,
  loadAgents,
  namedAgent,
  summarizeAgent,
} from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import { type Caller, existingDirectory } from '../../model/index.ts';
import { ANYONE } from '../definition/access.ts';
import { operation } from '../definition/operation.ts';
import { texts } from '../views/shapes.ts';

const where = { cwd: z.string().optional(), agentScope };

const agentSummary = z.object({
  name: z.string(),
  description: z.string(),
  cli: z.string().nullable(),
  model: z.string().nullable(),
  tools: z.union([z.enum(['all', 'builtins', 'none']), texts]),
  max_depth: z.int(),
  source: z.enum(['bundled', 'user', 'project']),
  path: z.string().nullable(),
});

/** Loads the agents that the caller can use. Without a directory, only the user's and the bundled ones count. */
function agentsOf({ home }: Engine, caller: Caller, args: { cwd?: string; agentScope: AgentScope }): Agents {
  const scope = caller.hasNoDirectory ? 'user' : args.agentScope;
  return loadAgents(home, existingDirectory(caller, args.cwd ?? '.'), caller.env, scope);
}

export const listAgents = operation({
  summary: 'The named agents, and the files that were skipped',
  route: 'GET /v1/agents',
  effect: 'reads',
  access: ANYONE,
  input: z.object(where),
  output: z.object({
    agents: z.array(agentSummary),
    problems: z.array(z.object({ path: z.string(), reason: z.string() })),
  }),
  async run(engine, caller, args) {
    const { agents, problems } = agentsOf(engine, caller, args);
    return { agents: agents.map(summarizeAgent), problems };
  },
});

export const showAgent = operation({
  summary: 'An agent with its prompt',
  route: 'GET /v1/agents/:agent',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ agent: z.string(), ...where }),
  output: z.object({
    agent: agentSummary.extend({
      effort: z.string().nullable(),
      profile: z.string().nullable(),
      limits: texts,
      diff: z.boolean(),
      trusted: z.boolean(),
      prompt: z.string(),
      notices: texts,
    }),
  }),
  run: async (engine, caller, args) => ({
    agent: describeAgent(namedAgent(agentsOf(engine, caller, args), args.agent)),
  }),
});
