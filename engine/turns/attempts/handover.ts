import { cliOf, isUsable, readCliEnvironment, type Setup } from '../../config/index.ts';
import { type Engine, logNotice, type Transaction } from '../../core/index.ts';
import { addNotice, isOutageLong, type Subagent, type TurnJob } from '../../model/index.ts';
import { dropDelivery, returnFromFallback } from '../subagents/fallback-return.ts';
import { activePause, type StoredPause } from './pause.ts';

/** Abandons the CLI's present conversation. The next prompt opens a new one, with a summary of the old. */
export function beginHandover(tx: Transaction, subagent: Subagent, job: TurnJob, because: string): void {
  const { established, worked, handover, generation } = subagent.conversation;
  const hadBegun = established || worked || handover !== undefined || job.choices.length > 0;
  subagent.conversation = { generation: generation + 1, established: false, handover: hadBegun ? because : undefined };
  dropDelivery(tx, job);
  job.context = undefined;
  // The answers and the steers are cleared, because the summary has them.
  job.choices = [];
  job.steered = undefined;
}

/** The pause that keeps a turn from starting, and the earliest time at which its CLI or a fallback is free. */
export interface Wait extends StoredPause {
  until: number;
}

/**
 * Chooses the CLI for a turn's next attempt. If the subagent's own is paused or has been down for a while, the subagent
 * moves to the first fallback that can work now. Returns what to wait for if no CLI can take the turn.
 */
export async function chooseCli(
  engine: Engine,
  tx: Transaction,
  subagent: Subagent,
  job: TurnJob,
): Promise<Wait | undefined> {
  const envOf = (setup: Setup) => readCliEnvironment(engine.home, subagent.id, cliOf(setup)) ?? {};
  const pauseOf = (setup: Setup) => activePause(tx, { host: subagent.host, setup, env: envOf(setup) });
  const own = await pauseOf(subagent.setup);
  if (!own && !isOutageLong(job.setbacks, tx.now)) return undefined;
  const ends = own ? [own.pause.until] : [];
  for (const setup of subagent.fallback.filter(({ cli }) => !job.unfit?.includes(cli))) {
    if (subagent.has_images && !cliOf(setup).capabilities.images) {
      addNotice(job, `The fallback ${setup.cli} is passed over, because it takes no images.`);
      continue;
    }
    const paused = await pauseOf(setup);
    if (paused) ends.push(paused.pause.until);
    else if (await isUsable(engine.ports, cliOf(setup), subagent.cwd, envOf(setup))) {
      fallBack(tx, subagent, job, setup, own ? 'is at its usage limit' : 'gets no answer from its service');
      return undefined;
    }
  }
  return own && { ...own, until: Math.min(...ends) };
}

function fallBack(tx: Transaction, subagent: Subagent, job: TurnJob, next: Setup, trouble: string): void {
  const { setup: previous, conversation } = subagent;
  const left = job.left ?? { cli: previous.cli, conversation };
  beginHandover(tx, subagent, job, `${cliOf(previous).label} ${trouble}`);
  // Going back to the first CLI restores its conversation, so an outage that fails the fallbacks too loses nothing.
  const isReturn = left.cli === next.cli && left.conversation.established;
  if (isReturn) {
    subagent.conversation = { ...left.conversation, generation: subagent.conversation.generation };
    job.repeat = true;
  }
  job.left = isReturn ? undefined : left;
  job.setbacks.outage_since = undefined;
  // The previous CLI becomes the last fallback, in case the new one fails too.
  subagent.fallback = [...subagent.fallback.filter((setup) => setup !== next), previous];
  subagent.setup = next;
  const notice = `${previous.cli} ${trouble}, so ${next.cli} took over, under the profile ${next.profile}.`;
  addNotice(job, notice);
  logNotice(tx, job, notice);
}

/** Leaves a fallback that could not do the job. The next start picks another, or waits for the subagent's own CLI. */
export function ruleOutFallback(tx: Transaction, subagent: Subagent, job: TurnJob): void {
  job.unfit = [...(job.unfit ?? []), subagent.setup.cli];
  returnFromFallback(job, subagent);
  dropDelivery(tx, job);
  const { cli, profile, model } = subagent.setup;
  Object.assign(job, { cli, profile, model: subagent.conversation.model ?? model, repeat: true });
}
