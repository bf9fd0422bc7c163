/** One turn of print mode with `stream-json` both ways, in a process of its own. */
import type { CliEvent, Launch, Listener, TurnResult } from '../common/adapter.ts';
import { classify } from '../common/classify.ts';
import type { Failure } from '../common/failure.ts';
import { CliProcess } from '../process/cli-process.ts';
import { parseJsonLine } from '../process/lines.ts';
import { type ConversationRecord, lost } from './record.ts';
import { printFlags } from './ways.ts';

const MODES: Record<string, string> = { antigravity_sandbox: 'accept-edits', antigravity_readonly: 'plan' };

interface StreamUpdate {
  step_index: number;
  state: 'ACTIVE' | 'DONE' | 'ERROR';
  step_type: string;
  text_delta?: string;
  tool_name?: string;
  tool_info?: { parameters?: unknown; output?: unknown; error?: unknown };
}

interface Result {
  status: string;
  response?: string;
  error?: string;
  finished_reason?: string;
  denied_actions?: { action: string; display_name?: string }[];
  usage?: { input_tokens?: number; output_tokens?: number; cache_read_tokens?: number };
}

type Frame =
  | { event: 'init'; conversation_id: string }
  | { event: 'step_update'; step_update: StreamUpdate }
  | { event: 'result'; result: Result };

export async function streamTurn(
  launch: Launch,
  listener: Listener,
  record: ConversationRecord,
  text: string,
  signal: AbortSignal,
): Promise<TurnResult> {
  const mode = MODES[launch.profile];
  const formats = ['--input-format=stream-json', '--output-format=stream-json'];
  const cli = new CliProcess(launch, [
    ...printFlags(launch, record.id),
    ...(mode ? [`--mode=${mode}`] : []),
    ...formats,
  ]);
  const stop = () => {
    cli.child.kill('SIGTERM');
    void cli.stop();
  };
  signal.addEventListener('abort', stop);
  const openTools = new Set<number>();
  let result: Result | undefined;
  let isReplaced = false;
  cli.onJson<Frame>((frame) => {
    if (isReplaced) return;
    if (frame.event === 'init') {
      // Given an id that it does not have, agy only warns, and starts a blank conversation.
      isReplaced = !record.confirm(frame.conversation_id);
      if (isReplaced) cli.child.kill('SIGKILL');
    } else if (frame.event === 'step_update') {
      for (const event of eventsOf(frame.step_update, openTools)) listener.event(event);
    } else if (frame.event === 'result') {
      result = frame.result;
      // Some versions hang at their exit.
      void cli.stop();
    }
  });
  cli.sendJson({ event: 'user', message: { content: text } });
  cli.child.stdin.end();
  const ending = await cli.failure();
  if (isReplaced) throw lost(record.id);
  if (result) report(result, launch, listener, record);
  if (result?.status === 'SUCCESS' && !result.finished_reason)
    return { end: 'completed', reply: result.response ?? '' };
  const said = result && classify(result.error || `agy ended the turn with ${result.finished_reason ?? result.status}`);
  return { end: 'failed', failure: typedFailure(cli.stderr) ?? said ?? ending };
}

function eventsOf(step: StreamUpdate, openTools: Set<number>): CliEvent[] {
  const {
    step_index: index,
    step_type: type,
    state,
    text_delta: text,
    tool_name: name = 'tool',
    tool_info: info,
  } = step;
  if (type === 'agent_response' && text) return [{ type: 'text', text }];
  if (type !== 'tool') return [{ type: 'activity' }];
  const asText = (value: unknown = '') => (typeof value === 'string' ? value : JSON.stringify(value));
  const id = String(index);
  const events: CliEvent[] = openTools.has(index)
    ? [{ type: 'activity' }]
    : [{ type: 'tool_start', id, name, summary: asText(info?.parameters) }];
  openTools.add(index);
  if (state === 'ACTIVE') return events;
  return [...events, { type: 'tool_end', id, ok: state === 'DONE', output: asText(info?.error ?? info?.output) }];
}

function report({ denied_actions, usage }: Result, launch: Launch, listener: Listener, record: ConversationRecord) {
  // A denied tool leaves the turn a success, often without a word.
  for (const { action, display_name = action } of denied_actions ?? []) {
    listener.event({ type: 'notice', text: `Denied under ${launch.profile}: ${display_name}` });
  }
  if (!usage) return;
  const { input_tokens = 0, output_tokens = 0, cache_read_tokens: cached_input_tokens = 0 } = usage;
  listener.event({ type: 'usage', usage: record.spend({ input_tokens, cached_input_tokens, output_tokens }) });
}

function typedFailure(stderr: string): Failure | undefined {
  const line = /^AGY_ERROR: (.*)$/m.exec(stderr)?.[1] ?? '';
  const error = parseJsonLine<{ short_error?: string; status?: string; error_code?: number }>(line);
  if (!error) return undefined;
  const status = Number(error.error_code);
  return classify([error.status, error.short_error].filter(Boolean).join(': '), status >= 400 ? status : undefined);
}
