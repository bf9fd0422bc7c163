/** Everything that Squad itself says to a subagent. Its own messages begin with `[squad]`. */

import { digest, MAX_PROMPT_CHARS, messageOf, withoutMiddle } from '../../base/index.ts';
import { cliOf, readEnvironment } from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import {
  addNotice,
  answerText,
  CHOICE_INSTRUCTIONS,
  type Choice,
  checksAnnounced,
  repairRequest,
  type Subagent,
  type TurnJob,
} from '../../model/index.ts';
import type { EarlierImages } from '../content/earlier-images.ts';
import { type History, readHistory } from '../content/history.ts';
import { schemaInstructions } from '../content/output-schema.ts';
import { referencedTexts } from '../content/references.ts';
import { worktreeInstructions } from '../worktrees/instructions.ts';
import { changesFor } from '../worktrees/review-changes.ts';

const HANDOVER_FILES = 2000;
/** The most characters of a question that are quoted beside its answer. One that is a whole plan can be long. */
const QUESTION_CHARS = 16_000;

export const RESEND_CAVEAT =
  '[squad] You were interrupted, and may have received the following before. Check what is already done, and do not do it twice.';

const REPEAT_CAVEAT =
  '[squad] You may have received this request before. Check what is already done, and do not do it twice.';

export async function instructionsFor({ store }: Engine, { id, agent, role, worktree }: Subagent): Promise<string> {
  return sections(
    agent && (await store.text(id)),
    role && `Your role: ${role}`,
    worktree && worktreeInstructions(worktree),
    CHOICE_INSTRUCTIONS,
  );
}

/** Whether the next prompt only asks for a repair, in a conversation that has had the request. */
export function isRepair({ conversation }: Subagent, { schema, checks, repeat }: TurnJob): boolean {
  return Boolean(schema?.faults ?? checks?.faults) && conversation.established && !repeat;
}

/** Writes a turn's prompt: its message with all that goes with it, or the request to repair its work or its reply. */
export async function turnPrompt(engine: Engine, subagent: Subagent, job: TurnJob): Promise<string> {
  const format = job.schema && schemaInstructions(await engine.store.text(job.id));
  const checks = job.checks && (job.checks.faults ? repairRequest(job.checks) : checksAnnounced(job.checks));
  if (isRepair(subagent, job)) {
    const again = `[squad] Your reply could not be used: ${job.schema?.faults}. Do not redo the work; only reply again.`;
    return sections(job.checks?.faults ? checks : again, format);
  }
  const request = await requestText(engine, subagent, job);
  const ending = sections(failedSave(subagent), checks, format);
  const diff = await newDiff(engine, subagent, job, MAX_PROMPT_CHARS - request.length - ending.length);
  const used = request.length + diff.length + ending.length;
  return sections(
    request,
    diff,
    ...(job.settings.with_refs ? await referencedTexts(engine.store, request, used) : []),
    ending,
  );
}

function failedSave({ worktree }: Subagent): string | undefined {
  const told =
    '[squad] Your earlier work could not be committed. Unless that has been mended since, it will fail again:';
  return worktree?.save_error && `${told}\n${worktree.save_error}`;
}

/** Returns the present diff for an agent that reviews, or '' if its conversation already has that very diff. */
async function newDiff(engine: Engine, subagent: Subagent, job: TurnJob, room: number): Promise<string> {
  const { agent, conversation } = subagent;
  if (!agent?.diff) return '';
  const diff = await changesFor(engine, subagent, room).catch((error) => {
    addNotice(job, `It was given no diff, since the changes could not be read: ${messageOf(error)}`);
    return `The changes could not be read: ${messageOf(error)}`;
  });
  if (conversation.established && conversation.diff_digest === digest(diff, 16)) return '';
  conversation.diff_digest = digest(diff, 16);
  return diff;
}

/** Returns the job's message, with whatever its conversation does not know yet. */
async function requestText(engine: Engine, subagent: Subagent, job: TurnJob): Promise<string> {
  const { established, handover } = subagent.conversation;
  // A job without a message of its own delivers the assignment.
  const message = await engine.store.text(job.message_id ?? subagent.assignment_id ?? '');
  if (established && job.message_id && !job.repeat) return message;
  const history = await readHistory(engine.store, subagent, job);
  const body =
    handover && !established
      ? await handoverPrompt(engine, subagent, job, history, message)
      : sections(established ? message : withTask(history, message), job.repeat && REPEAT_CAVEAT, recapOf(history));
  return cliOf(subagent.setup).capabilities.instructions
    ? body
    : sections(body, `---\n${await instructionsFor(engine, subagent)}`);
}

/** Returns the job's request with its steers and answers, or undefined if that is just the assignment. */
export async function wholeRequest({ store }: Engine, subagent: Subagent, job: TurnJob): Promise<string | undefined> {
  const added = recapOf(await readHistory(store, subagent, job));
  if (!added && !job.message_id) return undefined;
  return sections(await store.text(job.message_id ?? subagent.assignment_id ?? ''), added);
}

function recapOf({ answers, additions }: History): string {
  return recap(
    answers.filter(({ isPresent }) => isPresent),
    additions,
  );
}

/** Puts the original task before a message. No turn of this conversation got anywhere, so it may not have arrived. */
function withTask({ task }: History, message: string): string {
  if (!task || task.state === 'cancelled' || message.includes(task.text)) return message;
  return sections(`Assignment:\n${task.text}`, `Message:\n${message}`);
}

/** Tells a new conversation which of the attached images are not the present request's, and which it lacks. */
export function withImagesExplained(prompt: string, { kept, leftOut }: EarlierImages): string {
  const names = (images: typeof kept) => images.map(({ name }) => name).join(', ');
  return sections(
    prompt,
    kept.length > 0 && `[squad] The attached images begin with those of earlier requests: ${names(kept)}.`,
    leftOut.length > 0 && `[squad] These images of earlier requests are not attached: ${names(leftOut)}.`,
  );
}

export function answersPrompt(answered: Choice[], addendum: string): string {
  return sections('[squad] Here is what was decided. Go on with the work.', ...answered.map(decision), addendum);
}

export const CONTINUATION =
  '[squad] You were interrupted. Continue the last request from where you stopped; check what is already done rather than doing it again. If you had finished, give your final reply again.';

/** Repeats the answers and messages added to a running request, since a CLI that was cut off may have lost them. */
export function recap(answered: Choice[], additions: string[]): string {
  return sections(...answered.map(decision), ...additions.map(addition));
}

function decision(choice: Choice): string {
  return `Question: ${withoutMiddle(choice.question, QUESTION_CHARS)}\nAnswer: ${answerText(choice)}`;
}

const addition = (text: string) => `Added to the request while it ran:\n${text}`;

async function handoverPrompt(
  engine: Engine,
  subagent: Subagent,
  job: TurnJob,
  history: History,
  message: string,
): Promise<string> {
  const { task, answers, additions } = history;
  const [exchange, files] = await Promise.all([history.exchange(), filesChanged(engine, subagent)]);
  return sections(
    `[squad] You take this work over from an earlier conversation, because ${subagent.conversation.handover}. Carry out the present request, which comes last. The rest is what happened before it. The earlier changes are in the working directory: look before you redo anything.`,
    task &&
      task.text !== message &&
      `The original task${task.state === 'cancelled' ? ', whose turn was cancelled' : ''}:\n${task.text}`,
    exchange && `The conversation so far:\n${exchange}`,
    answers.length > 0 && `Questions that have been answered:\n${sections(...answers.map(decision))}`,
    job.output.tail && `The last output on the present request:\n${job.output.tail}`,
    files && `Files changed so far:\n${files}`,
    `The present request:\n${message}`,
    ...additions.map(addition),
  );
}

async function filesChanged({ ports, home }: Engine, { id, cwd, worktree, created_at }: Subagent): Promise<string> {
  const since = worktree ? { commit: worktree.base } : { time: created_at };
  const found = await ports.changedFiles(cwd, readEnvironment(home, id) ?? {}, since);
  // The recorded files count too, since a worktree whose directory has gone is made again from its branch.
  const files = [...new Set([...(worktree?.changed_files ?? []), ...found])];
  const more = files.length - HANDOVER_FILES;
  return [...files.slice(0, HANDOVER_FILES), ...(more > 0 ? [`[${more} more are left out here.]`] : [])].join('\n');
}

function sections(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
