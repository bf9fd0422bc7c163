import { randomUUID } from 'node:crypto';
import { listed } from '../../../adapters/text/text.ts';
import type { Config } from '../../config/schema.ts';
import { end, loggedReply } from '../../core/ending.ts';
import type { Engine } from '../../core/engine.ts';
import { logNotice } from '../../core/log.ts';
import { slotsOf } from '../../core/slots.ts';
import { spendingProblem } from '../../core/spending.ts';
import { move } from '../../core/transitions.ts';
import type { JobImage } from '../../model/image.ts';
import { addNotice, type Job } from '../../model/job.ts';
import type { Subagent } from '../../model/subagent.ts';
import { keys } from '../../store/keys.ts';
import type { Transaction } from '../../store/transaction.ts';
import { earlierImages } from '../content/earlier-images.ts';
import { adoptEnvironment } from '../subagents/follow-up.ts';
import { nameOtherWriters } from '../subagents/writers.ts';
import { beginHandover, chooseCli, dropDelivery } from './handover.ts';
import { pauseReason, staggered } from './pause.ts';
import { answersPrompt, isRepair, turnPrompt, withImagesExplained } from './prompts.ts';

/** What the step that began an attempt had in hand, which saves its processor reading it again. */
export interface Beginning {
  subagent: Subagent;
  /** Absent where an earlier attempt stored it. */
  prompt?: string;
}

export interface Taken {
  job: Job;
  beginning?: Beginning;
}

/**
 * Makes `owner` the job's processor: of its open attempt if it has one, else of a new one. A job that may not run now
 * comes back in another state than `running`. Throws `NoRoom` if it must wait for a slot.
 */
export async function takeJob(engine: Engine, seen: Job, owner: string, config: Config): Promise<Taken | undefined> {
  const taken = await engine.transact(
    async (tx) => {
      const job = await tx.read(keys.job(seen.id));
      if (!job) return undefined;
      const beginning = isDue(job, tx.now) ? await start(engine, tx, job, config) : undefined;
      if (job.state === 'running' && job.attempt) job.attempt.owner = owner;
      return { job, beginning };
    },
    [[keys.job(seen.id), seen]],
  );
  // After the commit, so that of two which start at the same moment at least one sees the other.
  if (taken?.beginning) taken.job = await nameOtherWriters(engine, taken.job, taken.beginning.subagent);
  return taken;
}

export function isDue({ state, runnable, retry_at = Number.POSITIVE_INFINITY }: Job, now: number): boolean {
  return state === 'queued' ? runnable : state === 'delayed' && retry_at <= now;
}

async function start(engine: Engine, tx: Transaction, job: Job, config: Config): Promise<Beginning | undefined> {
  const subagent = await tx.require(keys.subagent(job.subagent_id));
  const spent = await spendingProblem(tx, job);
  if (spent) return void (await end({ tx, job }, 'fail', await loggedReply({ tx, job }), spent));
  const beginning: Beginning = { subagent };
  if (job.restored) repeatIfUnjournalled(engine, tx, subagent, job);
  if (!job.attempt) {
    adoptEnvironment(engine.home, subagent, job);
    const wait = job.kind === 'turn' ? await chooseCli(engine, tx, subagent, job) : undefined;
    if (wait) {
      await move(tx, job, 'delay');
      const reason = pauseReason(wait.pause);
      Object.assign(job, { reason, retry_at: staggered(wait.until, tx), pause_key: wait.key });
      logNotice(tx, job, reason);
      return;
    }
    beginning.prompt = await openAttempt(engine, tx, subagent, job);
  }
  takeSlots(tx, job, config);
  tx.command('ZREM', keys.warm(job.host), subagent.id);
  job.started_at ??= tx.now;
  job.running_since = tx.now;
  await move(tx, job, 'start');
  return beginning;
}

/** Gives the prompt, if it stored a new one. */
async function openAttempt(engine: Engine, tx: Transaction, subagent: Subagent, job: Job) {
  if (job.fresh) {
    beginHandover(tx, subagent, job, job.task ? 'the task is now set up differently' : 'a fresh one was asked for');
    addNotice(job, `"${job.alias}" goes on in a new conversation, from a summary of the old one.`);
    job.fresh = undefined;
    job.left = undefined;
  }
  catchUpWithJournals(engine, tx, subagent, job);
  const { setup, conversation } = subagent;
  Object.assign(job, { cli: setup.cli, profile: setup.profile, model: conversation.model ?? setup.model });
  job.attempt = { run: ++subagent.runs, owner: '', cursor: 0, worked_ms: 0, started_at: tx.now };
  let prompt: string | undefined;
  if (job.kind === 'turn' && !job.delivery) {
    const { text, images } = await nextPrompt(engine, tx, subagent, job);
    prompt = text;
    job.delivery = { id: randomUUID(), state: 'unsent', images };
    job.addendum_id = undefined;
    // Stored as sent, since a later attempt must look for exactly this text in the CLI's history.
    tx.command('SET', keys.text(job.delivery.id), prompt);
  }
  job.repeat = undefined;
  for (const raised of job.choices) raised.told = true;
  return prompt;
}

interface NextPrompt {
  text: string;
  images?: JobImage[];
}

/** The answers, if the turn before ended with its questions. Otherwise the request itself. */
async function nextPrompt(engine: Engine, tx: Transaction, subagent: Subagent, job: Job): Promise<NextPrompt> {
  if (job.repeat || job.choices.length === 0) return requestPrompt(engine, subagent, job);
  const answered = await Promise.all(job.choices.map(({ id }) => tx.require(keys.choice(id))));
  return { text: answersPrompt(answered, job.addendum_id ? await engine.store.text(job.addendum_id) : '') };
}

/** A conversation that is new to the subagent's work gets the images of the earlier requests too. */
async function requestPrompt(engine: Engine, subagent: Subagent, job: Job): Promise<NextPrompt> {
  const text = await turnPrompt(engine, subagent, job);
  if (isRepair(subagent, job)) return { text };
  if (subagent.conversation.established || !subagent.has_images) return { text, images: job.images };
  const earlier = await earlierImages(engine.store, subagent, job);
  const missing = earlier.leftOut.map(({ name }) => name);
  if (missing.length > 0)
    addNotice(
      job,
      `The new conversation lacks earlier images that did not fit or were refused: ${listed(missing, 5)}.`,
    );
  return { text: withImagesExplained(text, earlier), images: [...earlier.kept, ...(job.images ?? [])] };
}

/**
 * A store that came back from a backup, or lost its last writes, knows fewer runs than the keepers have journalled.
 * Using one of their numbers again would hand this job another job's reply.
 */
function catchUpWithJournals({ ports, home }: Engine, tx: Transaction, subagent: Subagent, job: Job): void {
  const latest = ports.latestRun(home, subagent.id);
  if (!latest || latest.run <= subagent.runs) return;
  subagent.runs = latest.run;
  addNotice(job, `Squad's records of "${job.alias}" were behind its conversation, which has turns that they lack.`);
  if (job.kind !== 'turn' || job.created_at > latest.at) return;
  // "Continue the last request" could now mean a later one.
  dropDelivery(tx, job);
  job.repeat = true;
}

/** A backup that is restored in another home has no journals there to say which turns its conversations have had since. */
function repeatIfUnjournalled({ ports, home }: Engine, tx: Transaction, subagent: Subagent, job: Job): void {
  job.restored = undefined;
  if ((ports.latestRun(home, subagent.id)?.run ?? 0) >= subagent.runs) return;
  job.worked_ms += job.attempt?.worked_ms ?? 0;
  job.attempt = undefined;
  dropDelivery(tx, job);
  job.repeat = true;
}

function takeSlots(tx: Transaction, job: Job, config: Config): void {
  for (const { key, limit } of slotsOf(job, config)) {
    tx.rooms.push({ key, member: job.id, limit });
    tx.command('SADD', key, job.id);
    job.slots.push(key);
  }
}
