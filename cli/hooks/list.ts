import { repositoryOf } from '../../engine/base/index.ts';
import type { ContextSettings } from '../../engine/config/index.ts';
import { agentLevel } from './report.ts';
import { allAgents } from './state.ts';

/** Claude Code's own subagents as the hooks last saw them, in the shape of Squad's. */
export function listNativeContexts(
  settings: ContextSettings,
  here: string,
  { session = '', all }: { session?: string; all?: boolean },
) {
  const repository = repositoryOf(here);
  return allAgents(settings.state_dir)
    .filter((agent) => agent.session.startsWith(session))
    .filter(({ cwd }) => all || session !== '' || (cwd && repositoryOf(cwd) === repository))
    .map((agent) => ({
      session_id: agent.session,
      subagent_id: agent.agent_id,
      alias: agent.name,
      cli: 'claude',
      native: true,
      model: agent.model,
      tokens: agent.current,
      peak: agent.peak,
      window: agent.window ?? null,
      compactions: agent.compactions,
      level: agentLevel(settings, agent),
      updated_at: new Date(agent.observed_at * 1000).toISOString(),
    }));
}
