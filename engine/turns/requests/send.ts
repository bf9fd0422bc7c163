import { z } from 'zod';
import { SquadError } from '../../base/index.ts';
import { cliOf } from '../../config/index.ts';
import {
  appendMessage,
  checkOpen,
  delegatingTurn,
  type Engine,
  mayAnswer,
  onceForKey,
  optionNamed,
  pendingChoices,
  readerOf,
  recordAnswer,
  requestCancel,
  resumeIfAnswered,
  type Transaction,
} from '../../core/index.ts';
import {
  aboutJob,
  addNotice,
  type Caller,
  checkFitTogether,
  checksNotRun,
  isFinal,
  type Job,
  type Subagent,
  type TurnJob,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { keepToCeiling } from '../subagents/ceiling.ts';
import { guardOf, guardSend } from '../subagents/context-guard.ts';
import { bringEnvironment } from '../subagents/follow-up.ts';
import { acceptTurn, attachedTo, configFor, type TurnOptions, type TurnRequest, turnRequest } from './turn.ts';

export const messageOptions = {
  message: z.string(),
  mode: z
    .enum(['queue', 'steer', 'interrupt'])
    .default('queue')
    .describe('If it is busy: wait in line, join its running turn, or cancel that turn first'),
  confirm: z.boolean().default(false).describe('Send although its context is full'),
  fresh: z.boolean().default(false).describe('Go on in a new conversation, from a summary'),
};

/** A message for a subagent that exists already. */
type FollowUp = TurnOptions & z.output<z.ZodObject<typeof messageOptions>>;

export function checkMode({ mode, fresh, output_schema, checks }: FollowUp): void {
  if (mode !== 'steer' || !(fresh || output_schema || checks?.length)) return;
  throw new SquadError(
    'validation_error',
    'A steer joins the running turn, so it takes neither fresh, a schema nor checks.',
    'Queue the message, or interrupt.',
  );
}

/** The warning for a message without checks, if the job before it had some and did not pass them. */
function notCheckedAgain(before: Job | undefined): string[] {
  if (before?.error?.code === 'check_failed')
    return [
      'Its last turn failed a check. This message has no checks, so its result does not say whether that is mended.',
    ];
  return before?.kind === 'turn' && checksNotRun(before).length > 0
    ? ['Its last turn ended before its checks ran. This message has no checks, so they will not run now either.']
    : [];
}

/** Stores a message as a new turn. If it answers the present turn's question instead, returns that turn. */
export async function acceptMessage(
  engine: Engine,
  caller: Caller,
  target: Subagent,
  followUp: FollowUp,
  notices: string[],
): Promise<Job> {
  const { message, mode, confirm, fresh, idempotency_key, output_schema } = followUp;
  const config = configFor(engine, caller, target);
  const { guard, problems } = guardOf(engine.home, caller.env, config, target.host === engine.host);
  const turn = await turnRequest(engine, caller, { config, cli: target.setup.cli }, message, followUp);
  const environment = bringEnvironment(engine, caller, config, target);
  const fingerprint = [message, target.id, mode, fresh, output_schema, ...attachedTo(turn)];
  // Only a message that is plain text can count as an answer.
  const isPlain = mode !== 'interrupt' && !fresh && !output_schema && !turn.images && !turn.checks;

  return engine.transact((tx) =>
    onceForKey(tx, caller, idempotency_key, fingerprint, async () => {
      const parent = await delegatingTurn(tx, caller);
      const subagent = Object.assign(await tx.require(keys.subagent(target.id)), { guard });
      const first = subagent.mailbox[0] ? await tx.require(keys.job(subagent.mailbox[0])) : undefined;
      const current = first?.kind === 'turn' && first.runnable ? first : undefined;
      const couldAnswer = current?.state === 'parked' && isPlain;
      if (couldAnswer && (await answerWithMessage(tx, caller, current, message))) return current;

      checkOpen(subagent);
      const lowered = keepToCeiling(config, caller, subagent);
      // A steer needs no confirming, since it corrects work that is under way and is not more work.
      const warnings = fresh ? [] : guardSend(subagent, confirm || (mode === 'steer' && current !== undefined));
      const latest = subagent.latest_job_id ? await tx.store.read(keys.job(subagent.latest_job_id)) : undefined;
      const interrupted = mode === 'interrupt' ? current : undefined;
      const ended = latest && isFinal(latest.state) ? latest : undefined;
      if (!turn.checks) warnings.push(...notCheckedAgain(interrupted ?? ended));
      const request = {
        ...turn,
        parent,
        environment,
        fresh: fresh || undefined,
        notices: [...lowered, ...warnings, ...problems, ...notices],
      };
      if (!current || mode === 'queue') return acceptTurn(tx, subagent, request);
      return (mode === 'steer' ? steer : interrupt)(tx, subagent, current, request);
    }),
  );
}

async function interrupt(tx: Transaction, subagent: Subagent, current: TurnJob, request: TurnRequest): Promise<Job> {
  const unseen = current.started_at ? '' : ' It had not begun, so the subagent never saw its message.';
  const job = await acceptTurn(tx, subagent, {
    ...request,
    urgent: true,
    notices: [...(request.notices ?? []), `Interrupted ${current.id}.${unseen}`],
  });
  await requestCancel(tx, current, `it was interrupted by ${job.id}`);
  return job;
}

/** Sends a message into the running turn. It is also a job, next in line, so it is not lost if the turn ends first. */
async function steer(tx: Transaction, subagent: Subagent, current: TurnJob, request: TurnRequest): Promise<Job> {
  const cli = cliOf(subagent.setup);
  if (request.images && cli.capabilities.steer) {
    // If the turn has to begin again, one prompt carries its own images and those of all its steers.
    const joining = await Promise.all(current.steers.map((id) => tx.require(keys.turn(id))));
    const all = [current, ...joining.filter(({ state }) => state === 'queued'), request];
    const images = all.flatMap(({ images = [] }) => images);
    checkFitTogether(images, 'With this steer the turn would have', 'Queue the message, or interrupt.');
  }
  const job = await acceptTurn(tx, subagent, { ...request, urgent: true });
  current.steers.push(job.id);
  if (cli.capabilities.steer) tx.emit({ type: 'control', ...aboutJob(current) });
  else
    addNotice(
      job,
      `${cli.label} cannot be steered, so the message is queued to run next. Interrupt it to act at once.`,
    );
  return job;
}

/** Takes a message to a parked job as its answer, or as a note on answers given. Returns false if it is neither. */
async function answerWithMessage(tx: Transaction, caller: Caller, job: TurnJob, message: string): Promise<boolean> {
  if (caller.subagentId === job.subagent_id) return false;
  const pending = await pendingChoices(tx, job);
  const [only] = pending;
  let taken = true;
  if (only) {
    if (!mayAnswer(pending, readerOf(caller), caller.sentAt ?? tx.now)) return false;
    const option = optionNamed(only, message);
    await recordAnswer(tx, only, option ? { selected: option.id } : { text: message });
  } else if (job.attempt || (await tx.require(keys.subagent(job.subagent_id))).mailbox.length > 1) {
    // A CLI that holds the question takes only its answer, and no message may pass those sent before it.
    taken = false;
  } else {
    job.addendum_id = appendMessage(
      tx,
      { session_id: job.session_id, job_id: job.id, kind: 'main_to_sub', from: 'main', to: job.subagent_id },
      message,
    );
  }
  await resumeIfAnswered(tx, job);
  return taken;
}
