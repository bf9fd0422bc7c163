import { processCaller } from '../../client/caller.ts';
import { describeAgent, loadAgents, namedAgent, summarizeAgent } from '../../engine/config/index.ts';
import type { Invocation } from '../invocation/invocation.ts';

export async function list({ home, env, out }: Invocation) {
  const { agents, problems } = loadAgents(home, processCaller(home).cwd, env);
  out.result(agents.map(summarizeAgent), () =>
    out.list(
      ['AGENT', 'SOURCE', 'CLI', 'DESCRIPTION'],
      agents.map(({ name, source, cli, description }) => [name, source, cli ?? 'any', description.slice(0, 300)]),
      '',
    ),
  );
  for (const { path, reason } of problems) out.note(`Skipped ${path}: ${reason}.`, 'yellow');
}

export async function show({ home, env, out }: Invocation, name: string) {
  const agent = describeAgent(namedAgent(loadAgents(home, processCaller(home).cwd, env), name));
  out.result(agent, () => {
    out.fields({
      agent: agent.name,
      from: `${agent.path ?? agent.source}${agent.trusted ? '' : ' (not trusted, so it widens nothing)'}`,
      cli: agent.cli,
      model: agent.model,
      effort: agent.effort,
      profile: agent.profile,
      tools: [agent.tools].flat().join(', '),
      limits: agent.limits.join(', '),
      maxDepth: agent.max_depth > 0 && String(agent.max_depth),
    });
    for (const text of [agent.description, agent.prompt]) if (text) out.line(`\n${text}`);
    for (const notice of agent.notices) out.note(notice, 'yellow');
  });
}
