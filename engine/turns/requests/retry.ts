import { checkRoomForWork } from '../../base/index.ts';
import { delegatingTurn, type Engine, senderOf } from '../../core/index.ts';
import { type Caller, type Job, jobSettingsOf, type TurnJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { wholeRequest } from '../attempts/prompts.ts';
import { keepToCeiling } from '../subagents/ceiling.ts';
import { bringEnvironment } from '../subagents/follow-up.ts';
import { acceptTurn, configFor } from './turn.ts';

/** Sends a turn's request again, with its steers and answers, as a new turn in the same conversation. */
export async function retryTurn(engine: Engine, caller: Caller, old: TurnJob): Promise<Job> {
  checkRoomForWork(engine.home);
  const target = await engine.store.require(keys.subagent(old.subagent_id));
  const message = await wholeRequest(engine, target, old);

  const config = configFor(engine, caller, target);
  // These errors are often fixed by a new key or PATH, so the caller's environment is taken (over HTTP, the host's).
  const mayNeedNewEnvironment = ['auth_required', 'billing', 'adapter_unavailable'].includes(old.error?.code ?? '');
  const environment = mayNeedNewEnvironment
    ? bringEnvironment(engine, { ...caller, hasNoShell: false }, config, target)
    : old.environment;

  const schema = old.schema && (await engine.store.text(old.id));
  // The budget comes from the present config, since raising it is how a job that it stopped gets to run.
  const settings = { ...old.settings, budget: jobSettingsOf(config).budget };
  const request = {
    about: old.summary,
    message,
    images: old.images,
    checks: old.checks && { ...old.checks, used: 0, runs: undefined, faults: undefined },
    settings,
    schema,
    fresh: old.fresh,
    environment,
    retry_of: old.id,
  };
  return engine.transact(async (tx) => {
    const parent = await delegatingTurn(tx, caller);
    const subagent = await tx.require(keys.subagent(old.subagent_id));
    const notices = keepToCeiling(config, caller, subagent);
    return acceptTurn(tx, subagent, { ...request, notices, parent, sender: senderOf(engine, caller) ?? old.sender });
  });
}
