import type { Question } from '../../../adapters/common/adapter.ts';
import { appendLog, type JobKind, move, raiseChoice, spend, stopOverspenders } from '../../core/index.ts';
import type { SavedWork, Subagent } from '../../model/index.ts';
import {
  aboutSubagent,
  addNotice,
  addUsage,
  afterProgress,
  type ContextSize,
  describeTelemetry,
  isAsking,
  type JournalEntry,
  type LogEntry,
  notSavedNotice,
  type RaisedChoice,
  type RunEvent,
  type SubagentJob,
  type TurnJob,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { recordSavedWork } from '../worktrees/saved-work.ts';
import type { OnSuccess, Recording } from './recording.ts';
import { settle } from './settle.ts';

/** Makes the `record` hook, which stores the events of a keeper's journal on the job and its subagent. */
export function recorder<J extends SubagentJob>(onSuccess: OnSuccess<J>): JobKind<J>['record'] {
  return async (tx, job, attempt, entries) => {
    const subagent = await tx.require(keys.subagent(job.subagent_id));
    const recording = { tx, job, attempt, subagent };
    subagent.last_seen_at = tx.now;

    const log: LogEntry[] = [];
    for (const { worked: _, ...event } of entries) log.push(...((await apply(recording, event)) ?? []));
    appendLog(tx, job, log);
    if (entries.some(isFromModel)) {
      job.setbacks = afterProgress(job.setbacks);
      if (job.kind === 'turn') job.left = undefined;
    }
    job.context = subagent.conversation.context;
    if (job.context && entries.some(({ type }) => type === 'context' || type === 'compaction' || type === 'usage'))
      tx.emit({ type: 'context', ...aboutSubagent(subagent), telemetry: describeTelemetry(subagent) });

    const ending = entries.find((entry) => entry.type === 'ended');
    if (ending) await settle(recording, ending.outcome, onSuccess);
    else if (isAsking(job) && !job.cancel_requested) await move(tx, job, 'park');
    const spent = entries.flatMap((entry) => (entry.type === 'usage' ? entry.usage : []));
    if (spent.length > 0) await stopOverspenders(tx, job, spent.reduce(addUsage));
  };
}

/** Whether an entry shows that the model itself has answered. A retry or an error is only a sign of life. */
function isFromModel(entry: JournalEntry): boolean {
  if (entry.type === 'ended') return entry.outcome.end === 'completed';
  return entry.type === 'text' || entry.type === 'tool_start' || entry.type === 'ask';
}

/** Applies one event to the records, and returns what it adds to the job's log. */
async function apply(recording: Recording, event: RunEvent): Promise<LogEntry[] | undefined> {
  const { tx, job, attempt, subagent } = recording;
  const { conversation } = subagent;
  const delivery = job.kind === 'turn' ? job.delivery : undefined;
  switch (event.type) {
    case 'text':
    case 'tool_start':
    case 'tool_end':
    case 'activity':
      // Only output after a prompt counts, since what Squad itself runs in a worktree is no part of the conversation.
      conversation.worked ||= delivery !== undefined && delivery.state !== 'unsent';
      job.output.events++;
      job.output.last_at = tx.now;
      return event.type === 'activity' ? [] : [event];
    case 'notice':
      addNotice(job, event.text);
      return [event];
    case 'usage':
      job.usage = addUsage(job.usage, event.usage);
      subagent.usage = addUsage(subagent.usage, event.usage);
      spend(tx, job.session_id, event.usage);
      return;
    case 'model':
      conversation.model = event.model;
      job.model = event.model;
      return;
    case 'context': {
      const context = contextOf(recording);
      Object.assign(context, {
        tokens: event.tokens,
        peak: Math.max(context.peak ?? 0, event.tokens),
        window: event.window ?? context.window,
      });
      return;
    }
    case 'compaction': {
      const context = contextOf(recording);
      context.compactions++;
      context.last_compaction = { trigger: event.trigger, pre_tokens: event.preTokens, at: tx.now };
      return [{ type: 'notice', text: 'The conversation was compacted.' }];
    }
    case 'opened':
      if (event.nativeId && event.nativeId !== conversation.native_id)
        tx.emit({ type: 'conversation', ...aboutSubagent(subagent), native_id: event.nativeId });
      conversation.native_id = event.nativeId;
      if (event.replaced && delivery?.state === 'sent')
        addNotice(job, `${job.cli} stopped before it had saved the conversation, so the prompt went to a new one.`);
      return;
    case 'delivery':
      if (delivery) delivery.state = event.state;
      if (event.state === 'saved') conversation.established = true;
      return;
    case 'ask':
      conversation.worked = true;
      return recordAsk(recording, { run: attempt.run, id: event.id }, event.questions);
    case 'answered':
      for (const raised of job.choices)
        if (raised.ask?.run === attempt.run && raised.ask.id === event.id) raised.taken = true;
      return;
    case 'steered':
      return job.kind === 'turn' ? recordSteer({ ...recording, job }, await tx.require(keys.turn(event.jobId))) : [];
    case 'saved_work':
      if (job.kind === 'turn') noteChange(job, subagent, event.work);
      recordSavedWork(tx, subagent, event.work);
      return;
    case 'save_failed':
      if (subagent.worktree) subagent.worktree.save_error = event.cause;
      return [{ type: 'notice', text: notSavedNotice(event.cause) }];
    case 'ended':
      return;
  }
}

/** What was merged into the worktree before the turn began is not the turn's own change. */
function noteChange(job: TurnJob, { worktree }: Subagent, { head, caughtUp }: SavedWork): void {
  const from = job.changed?.from ?? worktree?.head ?? worktree?.base;
  if (!caughtUp) job.changed = from && from !== head ? { from, to: head } : undefined;
}

function contextOf({ tx, subagent: { conversation } }: Recording): ContextSize {
  conversation.context = { compactions: 0, ...conversation.context, updated_at: tx.now };
  return conversation.context;
}

async function recordAsk(
  recording: Recording,
  ask: NonNullable<RaisedChoice['ask']>,
  questions: Question[],
): Promise<LogEntry[]> {
  const { tx, job } = recording;
  const log: LogEntry[] = [];
  for (const question of questions) {
    const earlier = await unusedAnswer(recording, question);
    if (earlier) {
      // The choice moves to the end, since answers go back in the order of their questions.
      job.choices = [...job.choices.filter((raised) => raised !== earlier), { ...earlier, ask }];
    } else {
      raiseChoice(tx, job, question, ask);
      log.push({ type: 'notice', text: `Asks: ${question.question.slice(0, 500)}` });
    }
  }
  return log;
}

/** Finds an answer to this very question that came after the asking CLI had gone, so nobody has to give it twice. */
async function unusedAnswer(
  { tx, job, attempt }: Recording,
  { kind, question, options }: Question,
): Promise<RaisedChoice | undefined> {
  for (const raised of job.choices) {
    if (!raised.ask || raised.ask.run === attempt.run || raised.pending || raised.taken) continue;
    const choice = await tx.require(keys.choice(raised.id));
    if (
      choice.kind === kind &&
      choice.question === question &&
      JSON.stringify(choice.options) === JSON.stringify(options)
    )
      return raised;
  }
  return undefined;
}

async function recordSteer({ tx, job, subagent }: Recording<TurnJob>, message: TurnJob): Promise<LogEntry[]> {
  job.steers = job.steers.filter((id) => id !== message.id);
  let text = `The message of ${message.id} was cancelled too late: it had reached the running turn.`;
  if (message.state === 'queued') {
    text = `The message of ${message.id} was delivered into the running turn.`;
    subagent.conversation.worked = true;
    job.steered = [...(job.steered ?? []), message.message_id ?? ''];
    if (message.images)
      job.images = [...(job.images ?? []), ...message.images.map((image) => ({ ...image, steer: message.message_id }))];
    message.joined = job.id;
    await move(tx, message, 'join');
  }
  addNotice(job, text);
  return [{ type: 'notice', text }];
}
