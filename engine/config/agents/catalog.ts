/** The agents that a directory has: the bundled ones, then the user's, then the project's. */

import { z } from 'zod';
import { LEVELS, type Level } from '../../../adapters/common/adapter.ts';
import { oneLine } from '../../../adapters/text/text.ts';
import { type Environment, type Home, SquadError, stepTo, suggestion } from '../../base/index.ts';
import { trustOf } from '../trusted/records.ts';
import type { Agent } from './agent.ts';
import { BUNDLED_AGENTS } from './bundled.ts';
import { projectAgentFiles, userAgentFiles } from './files.ts';
import { toolsWithin } from './tools.ts';

export const agentScope = z.enum(['user', 'project', 'both']).default('both');
export type AgentScope = z.output<typeof agentScope>;

export interface FoundAgent extends Agent {
  /** Set for a project's file that is not trusted: it gets no more than the agent that it hides, if any, would. */
  untrusted?: {
    hides?: Agent;
    /** The level of the CLI that the hidden one would have run on. */
    usual?: Level;
  };
}

const LISTED_NAMES = 30;

export function loadAgents(home: Home, cwd: string, env: Environment, scope: AgentScope = 'both') {
  const files = [
    ...(scope === 'project' ? [] : userAgentFiles(home, env)),
    ...(scope === 'user' ? [] : projectAgentFiles(cwd, env)),
  ];
  const byName = new Map<string, FoundAgent>(
    scope === 'project' ? [] : BUNDLED_AGENTS.map((agent) => [agent.name, agent]),
  );
  for (const { path, digest = '', agent } of files) {
    if (!agent) continue;
    const earlier = byName.get(agent.name.toLowerCase());
    const isTrusted = agent.source !== 'project' || trustOf(home, { path, digest }) === 'trusted';
    const untrusted = earlier?.untrusted ?? { hides: earlier };
    const tools = toolsWithin(agent.tools, untrusted.hides?.tools ?? 'all');
    const limits = [...agent.limits, ...(untrusted.hides?.limits ?? [])];
    const worktree = agent.worktree ?? untrusted.hides?.worktree;
    byName.set(agent.name.toLowerCase(), isTrusted ? agent : { ...agent, tools, limits, worktree, untrusted });
  }
  // A namesake of a broken file may be allowed more than that file meant to allow.
  const broken = new Map(files.flatMap((file) => (file.claims ?? []).map((name) => [name.toLowerCase(), file])));
  for (const name of broken.keys()) byName.delete(name);
  return {
    agents: [...byName.values()].sort((a, b) => a.name.localeCompare(b.name)),
    broken,
    problems: files.flatMap(({ path, problem }) => (problem ? [{ path, reason: problem }] : [])),
  };
}

export type Agents = ReturnType<typeof loadAgents>;

export function knowsAgent({ agents, broken }: Agents, name: string): boolean {
  const wanted = name.trim().toLowerCase();
  return broken.has(wanted) || agents.some((agent) => agent.name.toLowerCase() === wanted);
}

export function namedAgent({ agents, broken }: Agents, name: string): FoundAgent {
  const wanted = name.trim().toLowerCase();
  const found = agents.find((agent) => agent.name.toLowerCase() === wanted);
  if (found) return found;
  const file = broken.get(wanted);
  if (file) {
    const message = `The agent "${oneLine(name, 80)}" cannot be used. ${file.path} was skipped: ${file.problem}.`;
    throw new SquadError('agent_not_found', message, 'Mend that file, or move it out of the folder.');
  }
  const names = agents.map((agent) => agent.name);
  const near = suggestion(name, names);
  throw new SquadError(
    'agent_not_found',
    `There is no agent called "${oneLine(name, 80)}".`,
    `${near ? `Did you mean ${near}? ` : ''}The agents are ${names.slice(0, LISTED_NAMES).join(', ')}${names.length > LISTED_NAMES ? ' and more' : ''}; see ${stepTo('agents.list')}.`,
  );
}

export function summarizeAgent({ name, description, cli, model, tools, max_depth, source, path }: Agent) {
  return { name, description, cli: cli ?? null, model: model ?? null, tools, max_depth, source, path };
}

export function describeAgent(agent: FoundAgent) {
  const { effort = null, diff, prompt, notices, untrusted } = agent;
  const [narrowestLimit] = LEVELS.filter((level) => agent.limits.some((limit) => limit.level === level));
  const profile = agent.profile ?? narrowestLimit ?? null;
  return {
    ...summarizeAgent(agent),
    effort,
    profile,
    limits: agent.limits.map(({ rule }) => rule),
    diff,
    trusted: !untrusted,
    prompt,
    notices,
  };
}
