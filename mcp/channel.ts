/** Announces jobs on Claude Code's channel, which wakes a session that is idle. It reads a file, and starts nothing. */
import { type Environment, Home, textInWords } from '../engine/base/index.ts';
import { claudeAgentId, untoldNotices } from '../engine/config/index.ts';
import { TOOL_WORDING } from './wording.ts';

const LOOK_EVERY_MS = 1000;

/**
 * Sends each new notice over the channel. A session without it drops them in silence, so sending does not use a notice
 * up. Nothing is sent while a call is open, since its result will tell the same.
 */
export function openChannel(env: Environment, isBusy: () => boolean, send: (message: object) => void): void {
  if (!env.CLAUDE_CODE_SESSION_ID) return;
  const home = Home.of(env);
  const agentId = claudeAgentId(env.CLAUDE_CODE_SESSION_ID);
  const sent = new Set<string>();
  setInterval(() => {
    for (const { id, job_id, text } of isBusy() ? [] : untoldNotices(home, agentId)) {
      if (sent.has(id)) continue;
      sent.add(id);
      send({
        jsonrpc: '2.0',
        method: 'notifications/claude/channel',
        params: { content: textInWords(text, TOOL_WORDING), meta: { job_id } },
      });
    }
  }, LOOK_EVERY_MS).unref();
}
