/** Reads from a subagent's timeline what it has been told and has said, so that a new conversation can be told. */

import { withoutMiddle } from '../../base/index.ts';
import { readWholeTimeline } from '../../core/index.ts';
import {
  answerText,
  type Choice,
  type JobState,
  type Message,
  type Subagent,
  type TurnJob,
} from '../../model/index.ts';
import { keys, type Store } from '../../store/index.ts';

const EXCHANGE_CHARS = 60_000;
const MESSAGE_CHARS = 16_000;
const PERMISSION_CHARS = 500;
/** Half a millisecond, which sorts a request after the previous job's reply when both have the same time. */
const AFTER_A_TIE = 0.5;

export interface History {
  /** The request that the subagent was started with. Absent if that is the present job's own. */
  task?: { text: string; state?: JobState };
  /** Every question and plan that was answered, oldest first. */
  answers: (Choice & { isPresent: boolean })[];
  /** The other requests, the replies and the permissions, oldest first. Only here may anything be left out. */
  exchange(): Promise<string>;
  /** The messages that have joined the present request. */
  additions: string[];
}

/** Labels for requests that did not complete. Unlabelled, they would look like work that is done or still to do. */
const REQUEST_LABELS: Partial<Record<JobState, string>> = {
  cancelled: 'Request, since cancelled',
  failed: 'Request, which failed',
  timeout: 'Request, which ran out of time',
};

export async function readHistory(store: Store, subagent: Subagent, present: TurnJob): Promise<History> {
  const timeline = await readWholeTimeline(store, subagent.id);
  const jobIds = [...new Set(timeline.flatMap(({ job_id }) => job_id ?? []))];
  const jobs = new Map((await store.readAll(jobIds.map(keys.turn))).map((job) => [job.id, job]));
  const jobOf = ({ job_id }: Message) => jobs.get(job_id ?? '');
  const isWaiting = ({ job_id = '' }: Message) => job_id !== present.id && subagent.mailbox.includes(job_id);
  const requests = timeline.filter((message) => message.kind === 'main_to_sub' && !isWaiting(message));

  const first = requests.find(({ id }) => id === subagent.assignment_id) ?? requests.find((m) => isTask(jobOf(m)));
  const additions = requests.filter(
    (message) =>
      message.id !== present.message_id && (message.job_id === present.id || jobOf(message)?.joined === present.id),
  );
  const toldApart = new Set([first?.id, present.message_id, ...additions.map(({ id }) => id)]);
  const decisions = await readDecisions(store, timeline);

  async function lineOf(message: Message): Promise<string> {
    const permission = decisions.get(message.id);
    if (permission)
      return `Permission: ${withoutMiddle(permission.question, PERMISSION_CHARS)}\nAnswer: ${answerText(permission)}`;
    const state = jobOf(message)?.state ?? 'completed';
    const label = message.kind === 'sub_to_main' ? 'Reply' : (REQUEST_LABELS[state] ?? 'Request');
    return `${label}: ${withoutMiddle(await store.text(message.id), MESSAGE_CHARS)}`;
  }
  // A request that waited in the mailbox was heard after the replies that came meanwhile.
  const heardAt = (message: Message) => {
    const job = jobOf(message);
    if (job?.message_id !== message.id) return message.created_at;
    return (job.started_at ?? job.finished_at ?? message.created_at) + AFTER_A_TIE;
  };
  const others = timeline
    .filter((message) =>
      message.kind === 'main_to_sub'
        ? !isWaiting(message) && !toldApart.has(message.id) && !wasTakenBack(jobOf(message))
        : message.kind === 'sub_to_main' || decisions.get(message.id)?.kind === 'permission',
    )
    .sort((a, b) => heardAt(a) - heardAt(b));

  return {
    task:
      first && first.id !== present.message_id && !additions.includes(first)
        ? { text: await store.text(first.id), state: jobOf(first)?.state }
        : undefined,
    answers: [...decisions.values()]
      .filter(({ kind }) => kind !== 'permission')
      .map((choice) => ({ ...choice, isPresent: choice.job_id === present.id })),
    exchange: () => latestLines(others, lineOf),
    additions: await Promise.all(additions.map(({ id }) => store.text(id))),
  };
}

/** Whether a request can count as the subagent's task. One cancelled unstarted, or that no CLI could take, cannot. */
function isTask(job: TurnJob | undefined): boolean {
  return !wasTakenBack(job) && !['input_too_large', 'images_unsupported'].includes(job?.error?.code ?? '');
}

function wasTakenBack(job: TurnJob | undefined): boolean {
  return job?.state === 'cancelled' && !job.started_at;
}

/** Reads the answered choices, keyed by the id of the message that answered each. */
async function readDecisions(store: Store, timeline: Message[]): Promise<Map<string, Choice>> {
  const entries = await Promise.all(
    timeline
      .filter(({ kind }) => kind === 'choice_resolved')
      .map(async ({ id }) => {
        const { choice_id } = JSON.parse(await store.text(id)) as { choice_id: string };
        return [id, await store.require(keys.choice(choice_id))] as const;
      }),
  );
  return new Map(entries);
}

/** Renders as many of the newest messages as fit, after a line that counts the rest. */
async function latestLines(messages: Message[], lineOf: (message: Message) => Promise<string>): Promise<string> {
  const lines: string[] = [];
  let room = EXCHANGE_CHARS;
  for (const message of messages.toReversed()) {
    const line = await lineOf(message);
    room -= line.length;
    if (room < 0) break;
    lines.unshift(line);
  }
  const missing = messages.length - lines.length;
  return [...(missing > 0 ? [`[${missing} earlier messages are left out here.]`] : []), ...lines].join('\n\n');
}
