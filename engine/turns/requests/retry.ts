import { z } from 'zod';
import { operation } from '../../api/operation.ts';
import { describeJob } from '../../api/views/job.ts';
import { checkRoomForWork } from '../../base/disk.ts';
import { SquadError } from '../../base/errors.ts';
import { acceptJob, announceJob, jobSettingsOf } from '../../core/accept.ts';
import { checkMayDirect, checkParentAtWork } from '../../core/family.ts';
import { findJob } from '../../core/find-job.ts';
import { releaseJob } from '../../core/restored.ts';
import { isFinal, waitsForRetry } from '../../model/job.ts';
import { keys } from '../../store/keys.ts';
import { liftPause } from '../attempts/pause.ts';
import { wholeRequest } from '../attempts/prompts.ts';
import { keepToCeiling } from '../subagents/ceiling.ts';
import { bringEnvironment } from '../subagents/follow-up.ts';
import { configFor, senderOf } from './turn.ts';

/** Sends a job's request again, as a new job in the same conversation. One that is only delayed is tried now. */
export const retryJob = operation(z.object({ job_id: z.string() }), async (engine, caller, { job_id }) => {
  const old = await findJob(engine, caller, job_id);
  await checkMayDirect(engine, caller, old, 'retry the jobs of');
  if (waitsForRetry(old)) return describeJob(engine, await engine.transact((tx) => releaseJob(tx, old.id)));
  if (old.state === 'delayed') return describeJob(engine, await engine.transact((tx) => liftPause(tx, old)));
  if (old.task)
    throw new SquadError(
      'validation_error',
      `${old.id} belongs to the task ${old.task.task_id} of a plan.`,
      'Use `squad tasks reopen`.',
    );
  if (!isFinal(old.state) || old.state === 'completed') {
    const hint = isFinal(old.state)
      ? 'Send the message again if you want it done twice.'
      : 'Wait for it, or cancel it first.';
    throw new SquadError('validation_error', `${old.id} is ${old.state}, so there is nothing to retry.`, hint);
  }
  if (old.kind !== 'turn')
    throw new SquadError(
      'validation_error',
      `${old.id} is a ${old.kind}, and only a turn can be retried.`,
      'Spawn the subagent again.',
    );
  checkRoomForWork(engine.home);
  const target = await engine.store.require(keys.subagent(old.subagent_id));
  const message = await wholeRequest(engine, target, old);

  const config = configFor(engine, caller, target);
  // The fix for these is often a key or a PATH that the caller has set since. Over HTTP that is the host's.
  const mayNeedNewEnvironment = ['auth_required', 'billing', 'adapter_unavailable'].includes(old.error?.code ?? '');
  const environment = mayNeedNewEnvironment
    ? bringEnvironment(engine, { ...caller, hasNoShell: false }, config, target)
    : old.environment;

  const schema = old.schema && (await engine.store.text(old.id));
  // The budget is today's: raising it is how a job that it stopped gets to run.
  const settings = { ...old.settings, budget: jobSettingsOf(config).budget };
  const request = {
    kind: 'turn' as const,
    about: old.summary,
    message,
    images: old.images,
    checks: old.checks && { ...old.checks, used: 0, runs: undefined, faults: undefined },
    settings,
    schema,
    fresh: old.fresh,
    environment,
  };
  const job = await engine.transact(async (tx) => {
    await checkParentAtWork(tx, caller);
    const subagent = await tx.require(keys.subagent(old.subagent_id));
    const notices = keepToCeiling(config, caller, subagent);
    const retry = await acceptJob(tx, subagent, {
      ...request,
      notices,
      sender: senderOf(engine, caller) ?? old.sender,
    });
    retry.retry_of = old.id;
    return retry;
  });
  await announceJob(engine, job);
  return describeJob(engine, job);
});
