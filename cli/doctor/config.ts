import { processCaller } from '../../client/caller.ts';
import { type Config, configSchema, loadConfig, loadHomeConfig } from '../../engine/config/index.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { about, type Finding } from './finding.ts';

const say = about('config');

/** Gives the most of the configuration that loads, so that the other checks can go on. */
export function examineConfig({ home, env }: Invocation): { config: Config; findings: Finding[] } {
  let config = configSchema.parse({});
  try {
    config = loadHomeConfig(home, env);
    const loaded = loadConfig(home, processCaller(home).cwd, env);
    const findings = [
      say.ok(loaded.files.join(', ') || 'There is no file, so the defaults apply.'),
      ...loaded.notices.map(ignoredKeys),
      ...withoutEffect(loaded.config),
    ];
    if (env.AGENT_SQUAD_URL) {
      findings.push(say.note('AGENT_SQUAD_URL has no effect: the MCP server and the commands reach Redis themselves.'));
    }
    return { config: loaded.config, findings };
  } catch (error) {
    return { config, findings: [say.refusal(error)] };
  }
}

function ignoredKeys(notice: string): Finding {
  const [, message = notice, fix = 'Move it there.'] = /^(.*\.) (Read it, .*)$/s.exec(notice) ?? [];
  return say.warning(message, fix);
}

function withoutEffect({ context_policy: { default: policy } }: Config): Finding[] {
  if (policy === 'message_only' || policy === 'with_refs') return [];
  return [say.note(`context_policy.default is ${policy}, which acts as message_only.`)];
}
