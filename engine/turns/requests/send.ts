import { z } from 'zod';
import { operation } from '../../api/operation.ts';
import { describeJob } from '../../api/views/job.ts';
import { awaitResult } from '../../api/wait.ts';
import { checkRoomForWork } from '../../base/disk.ts';
import { SquadError } from '../../base/errors.ts';
import { acceptJob, announceJob, type JobRequest, onceForKey } from '../../core/accept.ts';
import { requestCancel } from '../../core/cancel.ts';
import { checkDescendant, checkParentAtWork } from '../../core/family.ts';
import { checkOpen, subagentRef } from '../../core/find-subagent.ts';
import { answerWithMessage } from '../../core/resolve-choice.ts';
import { refuseReadOnly, waitOptionsOf } from '../../model/caller.ts';
import { aboutJob } from '../../model/events.ts';
import { checkFitTogether } from '../../model/image.ts';
import { addNotice, type Job } from '../../model/job.ts';
import { cliOf, type Subagent } from '../../model/subagent.ts';
import { authorNotices, findRecipient, recallAuthor } from '../../plans/author.ts';
import { keys } from '../../store/keys.ts';
import type { Transaction } from '../../store/transaction.ts';
import { keepToCeiling } from '../subagents/ceiling.ts';
import { guardOf, guardSend } from '../subagents/context-guard.ts';
import { bringEnvironment } from '../subagents/follow-up.ts';
import { isWriter } from '../subagents/writers.ts';
import { attachedTo, configFor, turnOptions, turnRequest } from './turn.ts';

const MODES = ['queue', 'steer', 'interrupt'] as const;

export const sendMessage = operation(
  z.object({
    ...subagentRef,
    message: z.string(),
    mode: z
      .enum(MODES)
      .default('queue')
      .describe('If it is busy: wait in line, join its running turn, or cancel that turn first'),
    wait: z.boolean().default(true),
    soft_timeout_ms: z.int().positive().default(30_000).describe('How long to wait for the result'),
    confirm: z.boolean().default(false).describe('Send although its context is full'),
    fresh: z.boolean().default(false).describe('Go on in a new conversation, from a summary'),
    ...turnOptions,
  }),
  async (engine, caller, args) => {
    const { message, mode, wait, soft_timeout_ms, confirm, fresh, idempotency_key, output_schema } = args;
    checkRoomForWork(engine.home);
    const found = await findRecipient(engine, caller, args);
    checkDescendant(caller, found, 'send to');
    if (isWriter(found.setup)) refuseReadOnly(caller, `give work to "${found.alias}", which can write`);
    if (mode === 'steer' && (fresh || output_schema || args.checks?.length)) {
      throw new SquadError(
        'validation_error',
        'A steer joins the running turn, so it takes neither fresh, a schema nor checks.',
        'Queue the message, or interrupt.',
      );
    }
    const target = await recallAuthor(engine, caller, found);
    const config = configFor(engine, caller, target);
    const { guard, problems } = guardOf(engine.home, caller.env, config, target.host === engine.host);
    const turn = await turnRequest(engine, caller, { config, cli: target.setup.cli }, message, args);
    const environment = bringEnvironment(engine, caller, config, target);
    const fingerprint = [message, target.id, mode, fresh, output_schema, ...attachedTo(turn)];
    // An answer is text alone.
    const isPlain = mode !== 'interrupt' && !fresh && !output_schema && !turn.images && !turn.checks;
    const job = await engine.transact(
      (tx) =>
        onceForKey(tx, caller, idempotency_key, fingerprint, async () => {
          await checkParentAtWork(tx, caller);
          const subagent = Object.assign(await tx.require(keys.subagent(target.id)), { guard });
          const first = subagent.mailbox[0] ? await tx.require(keys.job(subagent.mailbox[0])) : undefined;
          const current = first?.kind === 'turn' && first.runnable ? first : undefined;
          const couldAnswer = current?.state === 'parked' && isPlain;
          if (couldAnswer && (await answerWithMessage(tx, caller, current, message))) return current;
          checkOpen(subagent);
          const lowered = keepToCeiling(config, caller, subagent);
          // A steer is a correction to work that is under way, not more work.
          const warnings = fresh ? [] : guardSend(subagent, confirm || (mode === 'steer' && current !== undefined));
          const request = {
            ...turn,
            environment,
            fresh: fresh || undefined,
            notices: [...lowered, ...warnings, ...problems, ...authorNotices(subagent)],
          };
          if (!current || mode === 'queue') return acceptJob(tx, subagent, request);
          return (mode === 'steer' ? steer : interrupt)(tx, subagent, current, request);
        }),
      [[keys.subagent(target.id), target]],
    );
    // Together, so that the first look at the job shares its round trip with BullMQ's.
    const [, result] = await Promise.all([
      announceJob(engine, job),
      wait ? awaitResult(engine, caller, job, waitOptionsOf(caller, soft_timeout_ms)) : describeJob(engine, job),
    ]);
    return result;
  },
);

async function interrupt(tx: Transaction, subagent: Subagent, current: Job, request: JobRequest): Promise<Job> {
  const unseen = current.started_at ? '' : ' It had not begun, so the subagent never saw its message.';
  const job = await acceptJob(tx, subagent, {
    ...request,
    urgent: true,
    notices: [...(request.notices ?? []), `Interrupted ${current.id}.${unseen}`],
  });
  await requestCancel(tx, current, `it was interrupted by ${job.id}`);
  return job;
}

/** The message is a job like any other, next in line, so it is not lost if the turn ends before taking it. */
async function steer(tx: Transaction, subagent: Subagent, current: Job, request: JobRequest): Promise<Job> {
  const cli = cliOf(subagent.setup);
  if (request.images && cli.capabilities.steer) {
    // If the turn has to begin again, one prompt carries its own images and those of all its steers.
    const joining = await Promise.all(current.steers.map((id) => tx.require(keys.job(id))));
    const all = [current, ...joining.filter(({ state }) => state === 'queued'), request];
    const images = all.flatMap(({ images = [] }) => images);
    checkFitTogether(images, 'With this steer the turn would have', 'Queue the message, or interrupt.');
  }
  const job = await acceptJob(tx, subagent, { ...request, urgent: true });
  current.steers.push(job.id);
  if (cli.capabilities.steer) tx.emit({ type: 'control', ...aboutJob(current) });
  else
    addNotice(
      job,
      `${cli.label} cannot be steered, so the message is queued to run next. Interrupt it to act at once.`,
    );
  return job;
}
