/** Records the size of a native subagent that has stopped, and queues a report for whoever started it. */

import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { appendToLedger, type ContextSettings } from '../../engine/config/index.ts';
import { type HookInput, safeLine } from './protocol.ts';
import { agentReport, isWorthReporting } from './report.ts';
import { type AgentRecord, pruneSessions, readObject, SessionState } from './state.ts';
import { type Measurement, measureTranscript } from './transcript.ts';

const RESCAN_MS = 250;
/** An older response belongs to an earlier turn: the last one has yet to be written. */
const RECENT_MS = 30_000;

const isRecent = (found?: Measurement) => found?.isFinished === true && Date.now() - found.at <= RECENT_MS;
const text = (value: unknown) => (typeof value === 'string' && safeLine(value).trim()) || null;

export async function observe(settings: ContextSettings, input: HookInput): Promise<void> {
  const { session_id: session, agent_id, agent_transcript_path: transcript = '' } = input;
  const audit = (row: object) => appendToLedger(settings, { event: 'SubagentStop', session, agent_id, ...row });
  const sidecar = readObject(transcript.replace(/\.jsonl$/, '.meta.json'));
  // Claude Code's own side requests stop like subagents, but leave neither file.
  if (!agent_id || !(sidecar || existsSync(transcript))) return audit({ result: 'no-exact-transcript' });
  const found = await measureOnceWritten(transcript, settings.flush_grace_ms);
  if (!found) return audit({ result: 'unmeasurable' });

  const workflow_run = text(/\/subagents\/workflows\/([^/]+)\//.exec(transcript)?.[1]);
  const ownName = text(sidecar?.name) ?? text(sidecar?.agentType) ?? text(input.agent_type) ?? agent_id;
  const name = workflow_run ? `${workflow_run}/${ownName}` : ownName;
  const model = text(found.model) ?? text(sidecar?.model);
  const parent_agent_id = text(sidecar?.parentAgentId);
  const { current, prompt, peak, compactions } = found;
  const figures = { name, model, current, peak, compactions, parent_agent_id, workflow_run };
  const record: AgentRecord = {
    agent_id,
    session,
    cwd: input.cwd,
    ...figures,
    spawn_depth: typeof sidecar?.spawnDepth === 'number' ? sidecar.spawnDepth : null,
    prompt,
    window: input.model === model ? input.context_window?.context_window_size : undefined,
    terminal_row: found.isFinished,
    stale: !isRecent(found),
    observed_at: Date.now() / 1000,
    transcript,
  };

  const state = new SessionState(settings.state_dir, session);
  state.save(record);
  const isReported = isWorthReporting(settings, record);
  if (isReported) state.queueReport(parent_agent_id ?? undefined, agentReport(settings, record));
  audit({ delivered_to: isReported ? (parent_agent_id ?? 'root') : null, ...figures });
  pruneSessions(settings.state_dir, settings.state_ttl_days);
}

/** The hook can start before the last rows are on disk. */
async function measureOnceWritten(transcript: string, graceMs: number): Promise<Measurement | undefined> {
  const deadline = performance.now() + graceMs;
  let found = await measureTranscript(transcript);
  if (isRecent(found) && found?.isAtRest) return found;
  while (performance.now() < deadline) {
    await sleep(Math.min(RESCAN_MS, graceMs));
    found = await measureTranscript(transcript);
    if (isRecent(found)) break;
  }
  return found;
}
