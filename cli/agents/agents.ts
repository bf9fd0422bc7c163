import { agentsOf } from '../../engine/api/agents.ts';
import { describeAgent, namedAgent, summarizeAgent } from '../../engine/config/agents/catalog.ts';
import { processCaller } from '../../workers/client.ts';
import type { Invocation } from '../invocation/invocation.ts';

export async function list({ home, out }: Invocation) {
  const { agents, problems } = agentsOf(home, processCaller(home), {});
  out.result(agents.map(summarizeAgent), () =>
    out.list(
      ['AGENT', 'SOURCE', 'CLI', 'DESCRIPTION'],
      agents.map(({ name, source, cli, description }) => [name, source, cli ?? 'any', description.slice(0, 300)]),
      '',
    ),
  );
  for (const { path, reason } of problems) out.note(`Skipped ${path}: ${reason}.`, 'yellow');
}

export async function show({ home, out }: Invocation, name: string) {
  const agent = describeAgent(namedAgent(agentsOf(home, processCaller(home), {}), name));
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
